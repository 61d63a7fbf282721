find_package(Python3 REQUIRED COMPONENTS Interpreter)

set(generator ${CMAKE_CURRENT_SOURCE_DIR}/hooks/generate_hooks.py)
set(shared ${PROJECT_SOURCE_DIR}/host/vulkan/create_info)
add_custom_command(
    OUTPUT generated.cpp
    COMMAND ${CMAKE_COMMAND} -E env PYTHONPATH=${shared} ${Python3_EXECUTABLE} -B ${generator} ${VULKAN_REGISTRY}
            generated.cpp
    DEPENDS ${generator} ${shared}/generate_registry.py ${VULKAN_REGISTRY}
    VERBATIM
)

preheat_host_folder(
    OBJECTS
    SOURCES creation_pattern.cpp deferred_destroy.cpp device_state.cpp entry.cpp game_cache.cpp layer_session.cpp
            pipeline_handles.cpp precreated_objects.cpp process_exit.cpp recording_writer.cpp
            unused_modules.cpp wrapped_pipeline.cpp draw_skip/draw_skipper.cpp draw_skip/render_targets.cpp
            hooks/command_hooks.cpp hooks/create_device.cpp hooks/create_instance.cpp hooks/create_pipelines.cpp
            hooks/frame_hooks.cpp hooks/name_hook.cpp hooks/object_hooks.cpp ${CMAKE_CURRENT_BINARY_DIR}/generated.cpp
            deferred_creations.cpp hooks/ray_tracing_hooks.cpp
            overlay/monitor.cpp overlay/overlay.cpp overlay/palette.cpp overlay/picture.cpp overlay/renderer.cpp
            overlay/submitter.cpp
    USES device
)
find_path(stb_INCLUDE_DIR stb/stb_easy_font.h REQUIRED)
target_include_directories(host_layer SYSTEM PRIVATE ${stb_INCLUDE_DIR})

include(library.cmake)
