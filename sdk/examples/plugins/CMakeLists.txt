# One plugin of each kind. Copy this folder, keep the one that you need, and give it your own name.
cmake_minimum_required(VERSION 3.21)
project(ExamplePlugins LANGUAGES C CXX)

find_package(Preheat 1.0 REQUIRED)
set(CMAKE_C_STANDARD 99)
set(CMAKE_C_EXTENSIONS OFF)

preheat_add_plugin(cache_journal journal.cpp)
preheat_add_plugin(container_indexed indexed.cpp)
preheat_add_plugin(deployer_pack pack.cpp)
preheat_add_plugin(draw_policy_no_holes no_holes.cpp)
preheat_add_plugin(scheduler_nearby nearby.c)
preheat_add_plugin(translator_variants variants.cpp)
