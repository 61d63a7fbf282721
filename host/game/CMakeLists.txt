preheat_host_folder(
    SOURCES cache_files.cpp game.cpp launches.cpp open_cache.cpp play.cpp preparation.cpp
            requested_stage.cpp setup.cpp upkeep.cpp
    USES frame
)
