# Khronos' Vulkan loader, for Windows: its import library, and the DLL for the tests, since Wine's own loads no layers.
# SOURCES holds the unpacked archives.
cmake_minimum_required(VERSION 3.25)
project(Loader LANGUAGES C)

set(USE_MASM OFF CACHE BOOL "")
set(VULKAN_HEADERS_ENABLE_MODULE OFF CACHE BOOL "")
add_subdirectory(${SOURCES}/vulkan-loader/vulkan-headers headers EXCLUDE_FROM_ALL)
add_subdirectory(${SOURCES}/vulkan-loader loader EXCLUDE_FROM_ALL)
add_custom_target(build_loader ALL DEPENDS vulkan)
install(FILES $<TARGET_LINKER_FILE:vulkan> DESTINATION lib)
install(FILES $<TARGET_FILE:vulkan> DESTINATION loader)
