preheat_host_folder(SOURCES frames.cpp last_play.cpp pipeline.cpp play_figures.cpp uses.cpp wait_log.cpp USES prepare)
