preheat_host_folder(
    OBJECTS
    SOURCES compile_log.cpp conditions.cpp declarations.cpp declared_pipeline.cpp declared_pipelines.cpp device.cpp
            embedded_session.cpp frame.cpp game.cpp menu.cpp shared_pipeline.cpp
    USES device
)

add_library(preheat SHARED $<TARGET_OBJECTS:host_api>)
target_link_libraries(preheat PUBLIC Preheat::sdk Vulkan::Headers PRIVATE host_device)
target_link_options(preheat PRIVATE -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map -Wl,--no-undefined)
set_target_properties(
    preheat
    PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map
)
