find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME command_line COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/command_line_test.py)
set_tests_properties(
    command_line PROPERTIES ENVIRONMENT "BUILD_FOLDER=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/faults"
)
