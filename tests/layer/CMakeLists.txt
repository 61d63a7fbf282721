add_library(test_layer MODULE keys.cpp layer.cpp)
target_link_libraries(test_layer PRIVATE Vulkan::Headers Threads::Threads)
target_compile_options(test_layer PRIVATE -O0)
file(GENERATE OUTPUT ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/layers/preheat_test.json INPUT manifest.json)

preheat_test(layer_imitation SOURCES imitation_test.cpp LIBRARIES Vulkan::Vulkan NEEDS test_layer)
