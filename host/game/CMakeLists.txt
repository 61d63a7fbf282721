preheat_host_folder(
    SOURCES cache_files.cpp game.cpp launches.cpp open_cache.cpp play.cpp preparation.cpp prune.cpp
            requested_stage.cpp setup.cpp verify.cpp
    USES frame
)
