preheat_host_folder(SOURCES cache_files.cpp game.cpp setup.cpp upkeep.cpp USES prepare)
