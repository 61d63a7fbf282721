preheat_host_folder(
    SOURCES game_shaders.cpp helper_process.cpp installation.cpp marker_shader.cpp predictor.cpp
    USES launcher runtime
)
if(NOT WIN32)
    add_subdirectory(helper)
endif()
