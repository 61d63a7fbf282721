# find_package(Preheat) gives:
#   preheat_add_plugin(TARGET SOURCE...)
#   Preheat::sdk       the headers, which are all that a plugin needs
#   Preheat::preheat   libpreheat, for a game that embeds it. It needs Vulkan's headers.
if(CMAKE_VERSION VERSION_LESS 3.21)
    set(Preheat_NOT_FOUND_MESSAGE "Preheat's package needs CMake 3.21 or newer.")
    set(Preheat_FOUND FALSE)
    return()
endif()

find_package(Vulkan QUIET)
include("${CMAKE_CURRENT_LIST_DIR}/PreheatTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/PreheatPlugin.cmake")
