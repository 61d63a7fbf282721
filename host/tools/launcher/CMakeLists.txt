preheat_host_folder(
    SOURCES doctor.cpp game_folder.cpp games.cpp layer_environment.cpp steam.cpp
    USES files report runtime
)
