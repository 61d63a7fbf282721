if(NOT TARGET translator_dxbc)
    return()
endif()
option(PREHEAT_FUZZ "Link the fuzz targets with libFuzzer, as tests/fuzz/run does" OFF)

add_executable(
    fuzz_readers
    catalogs.cpp containers.cpp finders.cpp inis.cpp main.cpp pipelines.cpp shipping.cpp signatures.cpp stored.cpp
    targets.cpp
)
target_link_libraries(
    fuzz_readers PRIVATE test_archives host_fossilize host_bundle host_catalog host_deploy host_scan PkgConfig::libarchive
)
add_dependencies(fuzz_readers cache_memory container_libarchive translator_dxbc translator_glslang translator_spirv)
target_sources(fuzz_readers PRIVATE engine_packs.cpp)
target_link_libraries(fuzz_readers PRIVATE pack_lister)
add_dependencies(fuzz_readers container_godot container_unity engine_pack_seeds)
target_compile_options(fuzz_readers PRIVATE -O0)
if(PREHEAT_FUZZ)
    target_compile_definitions(fuzz_readers PRIVATE PREHEAT_FUZZ)
    target_link_options(fuzz_readers PRIVATE -fsanitize=fuzzer)
    # The fuzzer is to look for new paths in the readers, and not in these.
    target_compile_options(fuzz_readers PRIVATE -fno-sanitize=fuzzer-no-link)
    target_compile_options(test_support PRIVATE -fno-sanitize=fuzzer-no-link)
    target_compile_options(pack_lister PRIVATE -fno-sanitize=fuzzer-no-link)
    # A field of a C enum holds whatever number a game or a file gave it.
    target_compile_options(host_vulkan PRIVATE -fno-sanitize=enum)
else()
    add_test(NAME fuzz_seeds COMMAND fuzz_readers)
endif()
