if(WIN32)
    include(windows/tests.cmake)
    return()
endif()

find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS unit_test_framework)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/lib)

add_subdirectory(support)

# The new lavapipe comes from conda-forge, so its tests run only with `ctest -C conda`.
set(only_with_lavapipe CONFIGURATIONS conda)
cmake_host_system_information(RESULT distribution QUERY DISTRIB_ID)
if(NOT distribution STREQUAL "debian" OR NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    message(STATUS "The tests on RADV need Debian's packages for amd64, so they run only with `ctest -C radv`")
    set(only_with_radv CONFIGURATIONS radv)
endif()
foreach(driver radv lavapipe)
    add_test(NAME fetch_${driver} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/drivers/fetch ${driver} ${only_with_${driver}})
    set_tests_properties(fetch_${driver} PROPERTIES FIXTURES_SETUP ${driver})
endforeach()

# preheat_test(NAME SOURCES file... [LIBRARIES target...] [NEEDS target...] [DRIVER name]) makes test_NAME. It loads or
# starts what it NEEDS, so those are built first. Its DRIVER is fetched before it runs.
function(preheat_test name)
    cmake_parse_arguments(arg "" "DRIVER" "SOURCES;LIBRARIES;NEEDS" ${ARGN})
    add_executable(test_${name} ${arg_SOURCES})
    target_link_libraries(test_${name} PRIVATE test_main ${arg_LIBRARIES})
    # Test code takes longer to optimise than to run.
    target_compile_options(test_${name} PRIVATE -O0)
    if(arg_NEEDS)
        add_dependencies(test_${name} ${arg_NEEDS})
    endif()
    add_test(NAME ${name} COMMAND test_${name} ${only_with_${arg_DRIVER}})
    if(arg_DRIVER)
        set_tests_properties(${name} PROPERTIES FIXTURES_REQUIRED ${arg_DRIVER} LABELS ${arg_DRIVER})
    endif()
endfunction()

foreach(
    folder
    sdk
    plugins/cache
    plugins/engine_packs
    plugins/policy
    plugins/translator
    host/core/base
    host/core/platform
    host/core/config
    host/core/plugins
    host/core/store
    host/core/threads
    host/vulkan
    host/shaders/scan
    host/shaders/translate
    host/precompile
    host/runtime
    layer
    system
    plugins/redis
    host/tools/download
    host/tools/signature
    host/tools/fossilize
    host/tools/recipe
    host/tools/deploy
    host/tools/bundle
    host/tools/catalog
    host/tools/report
    host/frontends/layer
    host/frontends/layer/overlay
    host/runtime/configurations
    host/frontends/cli
    host/tools/plugin_check
    abi
    formats
    faults
    fuzz
    packages
    bench
    games
    host/tools/dxvk
)
    add_subdirectory(${folder})
endforeach()
if(PREHEAT_SANITIZER)
    add_subdirectory(sanitizers)
endif()
