# Builds for i386 with the system's own compiler, which needs g++-multilib.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR i686)

# With SSE, floating-point results are those of the 64-bit build, whatever mode a game has put the x87 unit in. Old
# programs, and those for Windows, align their stacks to only 4 bytes. Without the two macros, stat() fails for a large
# file, a 64-bit inode number or a date after 2038.
set(flags "-m32 -march=pentium4 -mtune=generic -mfpmath=sse -mstackrealign -D_FILE_OFFSET_BITS=64 -D_TIME_BITS=64")
set(CMAKE_C_FLAGS_INIT ${flags})
set(CMAKE_CXX_FLAGS_INIT ${flags})
