preheat_host_folder(
    SOURCES cache_files.cpp configurations.cpp device_choice.cpp game.cpp launches.cpp open_cache.cpp play_history.cpp
            play_precompile.cpp prune.cpp requested_stage.cpp run_notes.cpp setup.cpp split_cache.cpp unrecorded.cpp
            dxvk_note.cpp last_played.cpp listed_targets.cpp play_progress.cpp verify.cpp
    USES frame
)
set_source_files_properties(unrecorded.cpp PROPERTIES COMPILE_DEFINITIONS PREHEAT_VERSION="${PROJECT_VERSION}")
