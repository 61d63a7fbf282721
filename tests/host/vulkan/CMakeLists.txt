preheat_test(vulkan SOURCES description_test.cpp plan_test.cpp LIBRARIES host_vulkan NEEDS translator_glslang)
