preheat_host_folder(
    OBJECTS
    SOURCES background_fetch.cpp background_precompile.cpp background_process.cpp build.cpp bundle.cpp cache.cpp
            catalog.cpp catalog_fetch.cpp check.cpp deploy.cpp
            doctor.cpp download_progress.cpp driver_probe.cpp dxvk.cpp games.cpp readiness.cpp
            main.cpp output.cpp precompile.cpp progress.cpp report.cpp run.cpp
            run_summary.cpp scan.cpp settings.cpp status.cpp summary.cpp wait_window.cpp workers.cpp
    USES bundle catalog deploy download dxvk fossilize launcher plugin_check recipe report runtime window
)
target_link_libraries(host_cli PUBLIC Boost::json CLI11::CLI11)
set_source_files_properties(main.cpp PROPERTIES COMPILE_DEFINITIONS PREHEAT_VERSION="${PROJECT_VERSION}")

add_executable(preheat_command)
target_link_libraries(preheat_command PRIVATE host_cli)
set_target_properties(preheat_command PROPERTIES OUTPUT_NAME preheat)
install(TARGETS preheat_command DESTINATION bin)
