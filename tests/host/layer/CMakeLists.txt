add_executable(scripted_game scripted_game.cpp)
target_compile_options(scripted_game PRIVATE -O0)
target_link_libraries(scripted_game PRIVATE Vulkan::Vulkan)

preheat_test(layered SOURCES layer_test.cpp run_test.cpp LIBRARIES system_support NEEDS product test_layer scripted_game)
preheat_test(real_games SOURCES real_games_test.cpp LIBRARIES system_support NEEDS product test_layer)
