# Each in a folder of its own, which tests and benchmarks name as a plugin folder.
preheat_add_plugin(toy_container ${PROJECT_SOURCE_DIR}/tests/host/tools/plugin_check/broken_container.cpp)
preheat_add_plugin(example_container ${PROJECT_SOURCE_DIR}/sdk/examples/plugins/indexed.cpp)
foreach(target toy_container example_container)
    target_compile_options(${target} PRIVATE -O0)
    set_target_properties(
        ${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/${target} EXPORT_COMPILE_COMMANDS OFF
    )
endforeach()

add_library(test_archives STATIC archives.cpp)
target_link_libraries(test_archives PUBLIC test_support PRIVATE host_platform PkgConfig::libarchive)
target_compile_options(test_archives PRIVATE -O0)

preheat_test(
    scan
    SOURCES containers_test.cpp files_test.cpp scanner_test.cpp
    LIBRARIES host_scan test_archives
    NEEDS container_libarchive example_container toy_container translator_glslang translator_spirv
)
target_compile_definitions(test_scan PRIVATE RADEON_DRIVER="/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/libvulkan_radeon.so")
