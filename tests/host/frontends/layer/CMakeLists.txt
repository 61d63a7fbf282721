add_executable(scripted_game scripted_game.cpp)
target_compile_options(scripted_game PRIVATE -O0)
target_link_libraries(scripted_game PRIVATE Vulkan::Vulkan Threads::Threads)

add_executable(library_game library_game.cpp)
target_compile_options(library_game PRIVATE -O0)
target_link_libraries(library_game PRIVATE Vulkan::Vulkan)

add_executable(
    drawing_game drawing_game/canvas.cpp drawing_game/main.cpp drawing_game/pipelines.cpp
                 drawing_game/without_pipelines.cpp
)
target_compile_options(drawing_game PRIVATE -O0)
target_link_libraries(drawing_game PRIVATE Vulkan::Vulkan Threads::Threads)

preheat_test(
    first_play
    SOURCES invariance_test.cpp late_draws_test.cpp prediction_test.cpp targets_test.cpp
    LIBRARIES system_support host_layer
    NEEDS product test_layer drawing_game toy_container
)
preheat_test(
    parallel_compile
    SOURCES creation_pattern_test.cpp parallel_compile_test.cpp
    LIBRARIES system_support host_layer
    NEEDS product test_layer drawing_game
)
preheat_test(layer_maps SOURCES maps_test.cpp LIBRARIES host_layer)
preheat_test(layered SOURCES layer_test.cpp run_test.cpp LIBRARIES system_support NEEDS product test_layer scripted_game)
preheat_test(
    figures
    SOURCES figures_test.cpp
    LIBRARIES system_support
    NEEDS product test_layer scripted_game drawing_game
)
preheat_test(
    payoff
    SOURCES found_files_test.cpp idle_workers_test.cpp payoff_test.cpp
    LIBRARIES system_support test_cache_calls host_launcher preheat
    NEEDS product test_layer scripted_game
)
# Other tests would leave an idle worker no time.
if(TEST payoff)
    set_tests_properties(payoff PROPERTIES RUN_SERIAL ON)
endif()
if(TARGET cache_redis)
    add_dependencies(test_payoff cache_redis)
    target_compile_definitions(test_payoff PRIVATE PREHEAT_HAS_REDIS)
endif()
preheat_test(real_games SOURCES real_games_test.cpp LIBRARIES system_support NEEDS product test_layer)
preheat_test(
    ended_threads
    SOURCES ended_threads_test.cpp
    LIBRARIES system_support
    NEEDS product test_layer scripted_game drawing_game
)
preheat_test(
    radv
    SOURCES radv_test.cpp
    LIBRARIES system_support host_vulkan
    NEEDS product scripted_game library_game drawing_game
    DRIVER radv
)
preheat_test(
    new_lavapipe
    SOURCES new_lavapipe_test.cpp
    LIBRARIES system_support
    NEEDS product test_layer drawing_game library_game
    DRIVER lavapipe
)

if(NOT WIN32)
    add_executable(ray_tracing_game ray_tracing_game.cpp)
    target_compile_options(ray_tracing_game PRIVATE -O0)
    target_link_libraries(ray_tracing_game PRIVATE Vulkan::Vulkan Threads::Threads)
    add_library(games_deferring MODULE deferring_layer.cpp)
    target_include_directories(games_deferring PRIVATE ${PROJECT_SOURCE_DIR})
    target_link_libraries(games_deferring PRIVATE games_layer)
    add_dependencies(ray_tracing_game games_deferring games_compile_counter)

    find_package(Python3 REQUIRED COMPONENTS Interpreter)
    set(script Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/ray_tracing_test.py)
    add_test(NAME ray_tracing_radv COMMAND ${script} OnRadv ${only_with_radv})
    add_test(NAME ray_tracing_lavapipe COMMAND ${script} OnLavapipe ${only_with_lavapipe})
    set(modules ${PROJECT_SOURCE_DIR}/tests/faults:${PROJECT_SOURCE_DIR}/tests/games)
    foreach(driver radv lavapipe)
        set_tests_properties(
            ray_tracing_${driver}
            PROPERTIES FIXTURES_REQUIRED ${driver} LABELS ${driver}
                       ENVIRONMENT "BUILD_FOLDER=${PROJECT_BINARY_DIR};PYTHONPATH=${modules}"
        )
    endforeach()
endif()

# CI does not make the 32-bit build. These files have the hooks, and the code that treats handles as numbers.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64" AND NOT PREHEAT_SANITIZER)
    set(layer ${PROJECT_SOURCE_DIR}/host/frontends/layer)
    add_test(
        NAME layer_compiles_for_32_bits
        COMMAND
            ${CMAKE_CXX_COMPILER} -m32 -std=c++20 -fsyntax-only -include ${CMAKE_CURRENT_SOURCE_DIR}/as_on_32_bit_windows.hpp
            "-I$<JOIN:$<TARGET_PROPERTY:host_layer,INCLUDE_DIRECTORIES>,;-I>" ${layer}/entry.cpp
            ${layer}/hooks/command_hooks.cpp ${layer}/hooks/frame_hooks.cpp ${layer}/hooks/object_hooks.cpp
            ${PROJECT_BINARY_DIR}/host/frontends/layer/generated.cpp
            ${PROJECT_SOURCE_DIR}/host/vulkan/pipelines/object_factory.cpp
        COMMAND_EXPAND_LISTS
    )
endif()
