preheat_host_folder(
    SOURCES advised_settings.cpp cache_index.cpp command_words.cpp doctor.cpp game_folder.cpp game_list.cpp games.cpp
            games_tools.cpp last_check.cpp layer_environment.cpp steam.cpp timed_tasks.cpp
    USES files report runtime
)
set_source_files_properties(
    cache_index.cpp last_check.cpp PROPERTIES COMPILE_DEFINITIONS PREHEAT_VERSION="${PROJECT_VERSION}"
)
