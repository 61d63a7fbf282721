preheat_host_folder(SOURCES recorder.cpp records.cpp stages.cpp translations.cpp USES store)
