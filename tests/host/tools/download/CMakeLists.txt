add_executable(download_driver driver.cpp)
target_link_libraries(download_driver PRIVATE host_download)
target_compile_options(download_driver PRIVATE -O0)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME download COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/download_test.py)
set_tests_properties(
    download PROPERTIES ENVIRONMENT "BUILD_FOLDER=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support"
)
