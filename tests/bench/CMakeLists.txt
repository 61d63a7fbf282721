# Benchmarks are built, so that they stay in step with the code, but are no tests: run.py runs them.
add_executable(bench_bare_loop bare_loop.cpp)
target_link_libraries(bench_bare_loop PRIVATE host_runtime)

add_executable(bench_lists lists.cpp)
target_include_directories(bench_lists PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(bench_lists PRIVATE host_precompile)

add_executable(bench_ready ready.cpp)
target_link_libraries(bench_ready PRIVATE preheat Vulkan::Vulkan)

preheat_add_plugin(bench_emulator_translator emulator_translator.cpp)
target_link_libraries(bench_emulator_translator PRIVATE console_core)
set_target_properties(
    bench_emulator_translator PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/emulator
)
add_executable(bench_emulator emulator.cpp)
target_link_libraries(bench_emulator PRIVATE preheat console_core Vulkan::Vulkan)
add_dependencies(bench_emulator bench_emulator_translator)

set(demo ${PROJECT_SOURCE_DIR}/sdk/examples/demo)
add_library(bench_null_driver MODULE null_driver.cpp)
target_link_libraries(bench_null_driver PRIVATE Vulkan::Headers)
add_executable(
    bench_many_pipelines
    many_pipelines.cpp
    "$<FILTER:$<TARGET_OBJECTS:preheat-demo>,INCLUDE,/(archive|files|gpu|layouts|pipeline_state|plain_pipelines)[.]>"
)
target_include_directories(bench_many_pipelines PRIVATE ${demo})
target_link_libraries(bench_many_pipelines PRIVATE Vulkan::Vulkan Boost::json PkgConfig::libarchive)

add_library(
    material_variants STATIC
    material_variants.cpp
    ${demo}/files.cpp
    ${demo}/material_source.cpp
    ${PROJECT_BINARY_DIR}/sdk/examples/demo/shader_files.cpp
)
target_include_directories(material_variants PRIVATE ${demo})
target_link_libraries(material_variants PRIVATE Boost::json)

preheat_find_static(zstd libzstd)
add_executable(bench_cache cache.cpp derived_stages.cpp)
target_link_libraries(
    bench_cache
    PRIVATE preheat material_variants static::zstd glslang::glslang
            glslang::glslang-default-resource-limits
)
add_dependencies(bench_cache cache_sqlite translator_glslang)

add_executable(bench_unpack_lz4 unpack_lz4.cpp)
target_include_directories(bench_unpack_lz4 SYSTEM PRIVATE ${LZ4_INCLUDE_DIR})
target_link_libraries(bench_unpack_lz4 PRIVATE Boost::headers ${LZ4_ARCHIVE})
