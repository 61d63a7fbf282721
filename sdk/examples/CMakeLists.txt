add_subdirectory(console)
add_subdirectory(demo)

add_executable(preheat-minimal minimal.c)
target_link_libraries(preheat-minimal PRIVATE preheat Vulkan::Vulkan)
