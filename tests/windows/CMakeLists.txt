add_executable(actor actor.cpp)
target_link_libraries(actor PRIVATE host_platform)

preheat_test(windows SOURCES platform_test.cpp LIBRARIES host_recipe NEEDS actor draw_policy_skip translator_spirv)
