if(NOT TARGET translator_dxbc)
    return()
endif()

add_executable(hlsl_to_dxbc EXCLUDE_FROM_ALL hlsl_to_dxbc.cpp)
target_include_directories(hlsl_to_dxbc SYSTEM PRIVATE ${vkd3d_INCLUDE_DIRS})
target_link_libraries(hlsl_to_dxbc PRIVATE ${vkd3d-shader_ARCHIVE})
add_dependencies(games hlsl_to_dxbc test_layer)

# They need the target `games` and download Debian unstable's DXVK, Mesa and Wine, so they run only with `ctest -C dxvk`.
find_package(Python3 REQUIRED COMPONENTS Interpreter)
set(script Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/dxvk_test.py)
add_test(NAME fetch_dxvk COMMAND ${script} Packages CONFIGURATIONS dxvk)
add_test(NAME dxvk_native COMMAND ${script} Native CONFIGURATIONS dxvk)
add_test(NAME dxvk_wine COMMAND ${script} Wine CONFIGURATIONS dxvk)
set_tests_properties(
    fetch_dxvk dxvk_native dxvk_wine
    PROPERTIES LABELS dxvk ENVIRONMENT "BUILD_FOLDER=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/games"
)
set_tests_properties(fetch_dxvk PROPERTIES FIXTURES_SETUP dxvk)
set_tests_properties(dxvk_native dxvk_wine PROPERTIES FIXTURES_REQUIRED dxvk)
