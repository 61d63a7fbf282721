preheat_host_folder(SOURCES html.cpp page.cpp plots.cpp reasons.cpp waits.cpp USES frame)
