find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_package(glfw3 3.3 REQUIRED)

add_executable(presenting_game presenting_game.cpp)
target_compile_options(presenting_game PRIVATE -O0)
target_include_directories(presenting_game SYSTEM PRIVATE ${stb_INCLUDE_DIR})
target_link_libraries(presenting_game PRIVATE Vulkan::Vulkan glfw)

set(shared ${PROJECT_SOURCE_DIR}/tests/games/layers)
add_library(display_layer MODULE display_layer.cpp ${shared}/chain.cpp)
target_compile_options(display_layer PRIVATE -O0 -fvisibility=hidden)
target_include_directories(display_layer PRIVATE ${shared})
target_link_libraries(display_layer PRIVATE Vulkan::Headers)
target_link_options(display_layer PRIVATE -Wl,-z,nodelete)

set(test Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/overlay_test.py)
set(modules ${PROJECT_SOURCE_DIR}/tests/faults:${PROJECT_SOURCE_DIR}/tests/games)
set(environment BUILD_FOLDER=${PROJECT_BINARY_DIR} PYTHONPATH=${modules})
add_test(NAME overlay COMMAND ${test} Drawing Progress)
set_tests_properties(overlay PROPERTIES ENVIRONMENT "${environment}")
add_test(NAME overlay_on_new_lavapipe COMMAND ${test} NewLavapipe ${only_with_lavapipe})
set_tests_properties(
    overlay_on_new_lavapipe PROPERTIES ENVIRONMENT "${environment}" FIXTURES_REQUIRED lavapipe LABELS lavapipe
)
# MangoHud leaks memory and leaves threads running, and a thread that Wine ends leaks too.
if(NOT PREHEAT_SANITIZER)
    add_test(NAME overlay_with_mangohud COMMAND ${test} MangoHud)
    add_test(NAME overlay_under_wine COMMAND ${test} UnderWine)
    set_tests_properties(overlay_with_mangohud overlay_under_wine PROPERTIES ENVIRONMENT "${environment}")
endif()
