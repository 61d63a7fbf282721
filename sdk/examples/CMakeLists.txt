add_subdirectory(console)
add_subdirectory(demo)

add_executable(preheat-minimal minimal.c)
target_link_libraries(preheat-minimal PRIVATE preheat Vulkan::Vulkan)

# The tests build these as a user does, against an install. Here they meet our warnings and the linter.
if(PREHEAT_BUILD_TESTS)
    file(GLOB example_plugins CONFIGURE_DEPENDS plugins/*.c plugins/*.cpp)
    add_library(example_plugins OBJECT ${example_plugins})
    target_link_libraries(example_plugins PRIVATE Preheat::sdk)
    target_compile_options(example_plugins PRIVATE -O0)
endif()
