preheat_host_folder(
    SOURCES command_words.cpp doctor.cpp game_folder.cpp games.cpp games_tools.cpp layer_environment.cpp steam.cpp
    USES files report runtime
)
