# Two layers of tests/games, for 32-bit programs.
set(layers ${PROJECT_SOURCE_DIR}/tests/games/layers)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/lib)

add_library(games_layer OBJECT EXCLUDE_FROM_ALL ${layers}/chain.cpp ${layers}/identity.cpp ${layers}/log.cpp)
target_link_libraries(games_layer PUBLIC ${CMAKE_DL_LIBS})
target_compile_options(
    games_layer
    PUBLIC -O0 -fvisibility=hidden "SHELL:-include ${PROJECT_SOURCE_DIR}/host/vulkan/create_info/typed_handles.hpp"
)
foreach(layer compile_counter offscreen)
    add_library(games_${layer} MODULE EXCLUDE_FROM_ALL ${layers}/${layer}.cpp)
    target_link_libraries(games_${layer} PRIVATE games_layer)
    target_link_options(games_${layer} PRIVATE -Wl,-z,nodelete)
endforeach()
