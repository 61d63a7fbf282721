preheat_host_folder(SOURCES last_play.cpp USES prepare)
