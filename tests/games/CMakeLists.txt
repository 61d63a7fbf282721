# What tests/games/run needs, besides the product. It downloads, so it is no part of the default build.
add_custom_target(games)

add_library(games_layer OBJECT EXCLUDE_FROM_ALL layers/chain.cpp layers/identity.cpp layers/log.cpp)
target_link_libraries(games_layer PUBLIC Vulkan::Headers ${CMAKE_DL_LIBS})
# Several of the layers are in one process, and must share no symbol.
target_compile_options(games_layer PUBLIC -fvisibility=hidden)
foreach(layer stopwatch compile_counter offscreen)
    add_library(games_${layer} MODULE EXCLUDE_FROM_ALL layers/${layer}.cpp)
    target_link_libraries(games_${layer} PRIVATE games_layer)
    target_link_options(games_${layer} PRIVATE -Wl,-z,nodelete)
    add_dependencies(games games_${layer})
endforeach()

# Debian 12 has no Direct3D 11 headers for Linux programs.
set(dxvk ${CMAKE_CURRENT_BINARY_DIR}/dxvk)
add_custom_command(
    OUTPUT ${dxvk}/unpacked
    COMMAND ${PROJECT_SOURCE_DIR}/tests/drivers/unpack-debian unstable ${dxvk} libdxvk-native-dev
    COMMAND ${CMAKE_COMMAND} -E rm -r ${dxvk}/.apt
    COMMAND ${CMAKE_COMMAND} -E touch ${dxvk}/unpacked
    COMMENT "Fetching DXVK's headers"
)
add_executable(games_d3d11 EXCLUDE_FROM_ALL programs/d3d11.cpp programs/dxbc.cpp ${dxvk}/unpacked)
target_include_directories(games_d3d11 SYSTEM PRIVATE ${dxvk}/usr/include/dxvk)
target_link_libraries(games_d3d11 PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
add_dependencies(games games_d3d11)

string(
    JOIN "|" demo_parts
    archive assets binder command_buffer files garden gpu layouts loader meshes pipeline_state plain_pipelines renderer
    storage
)
add_executable(
    games_many_pipelines EXCLUDE_FROM_ALL programs/many_pipelines.cpp
    "$<FILTER:$<TARGET_OBJECTS:preheat-demo>,INCLUDE,/(${demo_parts})[.]>"
)
target_include_directories(games_many_pipelines PRIVATE ${PROJECT_SOURCE_DIR}/sdk/examples/demo)
find_package(glm REQUIRED)
target_link_libraries(games_many_pipelines PRIVATE Vulkan::Vulkan Boost::json PkgConfig::libarchive glm::glm)
add_dependencies(games games_many_pipelines)
