preheat_host_folder(SOURCES cache_files.cpp game.cpp open_cache.cpp setup.cpp upkeep.cpp USES prepare)
