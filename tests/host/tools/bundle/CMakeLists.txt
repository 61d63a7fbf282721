preheat_test(
    bundle
    SOURCES bundle_test.cpp
    LIBRARIES system_support host_bundle
    NEEDS product sdk_draw_policy test_plugin_other_major test_plugin_unresolved test_layer kill_at_call
)

if(NOT WIN32)
    find_package(Python3 REQUIRED COMPONENTS Interpreter)
    add_test(NAME signed_sets COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/signed_sets_test.py)
    set(modules ${PROJECT_SOURCE_DIR}/tests/faults:${PROJECT_SOURCE_DIR}/tests/support)
    set_tests_properties(signed_sets PROPERTIES ENVIRONMENT "BUILD_FOLDER=${PROJECT_BINARY_DIR};PYTHONPATH=${modules}")
endif()
