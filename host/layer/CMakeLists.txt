find_package(Python3 REQUIRED COMPONENTS Interpreter)

set(generator ${CMAKE_CURRENT_SOURCE_DIR}/generate_hooks.py)
cmake_path(SET shared NORMALIZE ${CMAKE_CURRENT_SOURCE_DIR}/../vulkan)
add_custom_command(
    OUTPUT generated.cpp
    COMMAND ${CMAKE_COMMAND} -E env PYTHONPATH=${shared} ${Python3_EXECUTABLE} -B ${generator} ${VULKAN_REGISTRY}
            generated.cpp
    DEPENDS ${generator} ${shared}/generate_registry.py ${VULKAN_REGISTRY}
    VERBATIM
)

preheat_host_folder(
    OBJECTS
    SOURCES command_hooks.cpp creation.cpp device_additions.cpp devices.cpp draws.cpp entry.cpp guest.cpp guests.cpp
            keeper.cpp loans.cpp name_hook.cpp object_hooks.cpp own_pipeline.cpp own_pipelines.cpp parts.cpp play.cpp
            play_notes.cpp ready_made.cpp shelf.cpp targets.cpp unused_modules.cpp
            ${CMAKE_CURRENT_BINARY_DIR}/generated.cpp
    USES game
)

include(library.cmake)
