preheat_host_folder(
    SOURCES doctor.cpp games.cpp layer_environment.cpp steam.cpp
    USES files report runtime
)
