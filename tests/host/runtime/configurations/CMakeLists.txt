add_executable(device_game device_game.cpp)
target_compile_options(device_game PRIVATE -O0)
target_link_libraries(device_game PRIVATE Vulkan::Vulkan)

add_library(device_layer MODULE device_layer.cpp)
target_link_libraries(device_layer PRIVATE Vulkan::Headers)
target_compile_options(device_layer PRIVATE -O0)

preheat_test(
    devices
    SOURCES configurations_test.cpp listed_test.cpp names_test.cpp workers_test.cpp
    LIBRARIES system_support
    NEEDS product test_layer device_layer device_game scripted_game
    DRIVER radv
)
