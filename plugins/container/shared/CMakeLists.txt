# What the readers of engines' packs have in common.
add_library(container_shared STATIC errors.cpp input.cpp smolv.cpp smolv_codings.cpp)
target_include_directories(container_shared INTERFACE .)
target_link_libraries(container_shared PUBLIC Preheat::sdk)
