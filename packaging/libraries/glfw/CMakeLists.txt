# GLFW, for every target. On Linux it loads X11's or Wayland's libraries at run time, so a program that links it starts
# on a system that has neither. SOURCES holds the unpacked archives.
cmake_minimum_required(VERSION 3.25)
project(Glfw LANGUAGES C)
include(../describe.cmake)
set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)

set(GLFW_BUILD_DOCS OFF)
add_compile_options(-fmacro-prefix-map=${SOURCES}/=)
add_subdirectory(${SOURCES}/glfw3 glfw EXCLUDE_FROM_ALL)
install_library(glfw)
install(DIRECTORY ${SOURCES}/glfw3/include DESTINATION .)
describe_package(glfw3 3.4.0 glfw glfw)
install_licence(glfw3 LICENSE.md)

# Code is generated from these descriptions of Wayland's protocols, and each has a notice of its own.
file(GLOB protocols ${SOURCES}/glfw3/deps/wayland/*.xml)
set(notices "")
foreach(protocol IN LISTS protocols)
    file(READ ${protocol} text)
    if(text MATCHES "<copyright>(.*)</copyright>")
        cmake_path(GET protocol STEM name)
        string(APPEND notices "${name}:${CMAKE_MATCH_1}\n")
    endif()
endforeach()
if(NOT WIN32)
    file(WRITE ${CMAKE_BINARY_DIR}/wayland-protocols.txt "${notices}")
    install(FILES ${CMAKE_BINARY_DIR}/wayland-protocols.txt DESTINATION share/licences)
endif()
