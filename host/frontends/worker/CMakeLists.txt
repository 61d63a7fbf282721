# Every build compiles it, so that CI checks it. Only packaging/i386/build.cmake makes a program of it.
preheat_host_folder(OBJECTS SOURCES main.cpp USES precompile)
