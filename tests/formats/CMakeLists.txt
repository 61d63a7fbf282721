preheat_add_plugin(translator_frozen translator.c)
set_target_properties(translator_frozen PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/formats)
add_executable(frozen_game game.c)
target_link_libraries(frozen_game PRIVATE preheat Vulkan::Vulkan)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
set(modules ${PROJECT_SOURCE_DIR}/tests/faults:${PROJECT_SOURCE_DIR}/tests/support)
set(variables BUILD_FOLDER=${PROJECT_BINARY_DIR} PYTHONPATH=${modules})
add_test(NAME formats COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/formats_test.py)
set_tests_properties(formats PROPERTIES ENVIRONMENT "${variables}")

add_custom_target(
    make_format_samples
    COMMAND ${CMAKE_COMMAND} -E env ${variables} ${Python3_EXECUTABLE} -B make.py
            releases/${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    USES_TERMINAL
)
add_dependencies(make_format_samples product frozen_game test_layer translator_frozen)
