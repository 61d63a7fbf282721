cmake_minimum_required(VERSION 3.25)
project(Preheat VERSION 1.1.0 LANGUAGES C CXX)

option(PREHEAT_BUILD_TESTS "Build the tests and benchmarks" ON)

set(CMAKE_C_STANDARD 99)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Vulkan's structs are filled with designated initialisers, which leave the other fields zero on purpose.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers)
if(NOT WIN32)
    add_compile_options(-fno-semantic-interposition -ffunction-sections -fdata-sections)
    add_link_options(-Wl,--gc-sections)
endif()

# The build tree has the layout of an install, so programs find their plugins in the same way in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_INSTALL_RPATH "$ORIGIN/../lib")

# Code for one operating system lies in a folder of this name.
string(TOLOWER ${CMAKE_SYSTEM_NAME} PREHEAT_SYSTEM)
if(WIN32)
    include(packaging/windows/build.cmake)
endif()
if(CMAKE_SIZEOF_VOID_P EQUAL 4)
    include(packaging/i386/build.cmake)
    return()
endif()
include(packaging/dependencies.cmake)
if(PREHEAT_SANITIZER)
    include(tests/sanitizers/build.cmake)
endif()

# Everything that is installed, without the tests.
add_custom_target(product)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME runtime)
add_subdirectory(sdk)
add_subdirectory(common)
add_subdirectory(host)
add_subdirectory(plugins)
add_subdirectory(config)
add_dependencies(product preheat_command preheat-demo)
if(PREHEAT_BUILD_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()

include(packaging/packages.cmake)
