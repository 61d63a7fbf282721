preheat_test(
    vulkan
    SOURCES description_test.cpp moulds_test.cpp plan_test.cpp recorder_test.cpp
    LIBRARIES host_vulkan
    NEEDS translator_glslang
)
preheat_test(
    replay
    SOURCES replay_test.cpp
    LIBRARIES system_support host_game Vulkan::Vulkan
    NEEDS preheat_command cache_sqlite translator_glslang test_layer
)
