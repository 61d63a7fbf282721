preheat_host_folder(
    SOURCES draw_gate.cpp last_play.cpp missed_conditions.cpp pipeline.cpp play_figures.cpp use_tracker.cpp wait_log.cpp
    USES precompile
)
