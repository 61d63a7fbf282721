preheat_host_folder(SOURCES game.cpp setup.cpp USES prepare)
