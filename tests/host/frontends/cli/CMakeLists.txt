find_package(Python3 REQUIRED COMPONENTS Interpreter)
foreach(name command_line games launchers run_like_env run_waits run_window saved_files)
    add_test(NAME ${name} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py)
    set_tests_properties(
        ${name} PROPERTIES ENVIRONMENT "BUILD_FOLDER=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/faults"
    )
endforeach()
