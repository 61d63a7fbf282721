# The libraries that more than one folder uses.
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
set(Boost_USE_STATIC_LIBS ON)
find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS json)
find_package(CLI11 REQUIRED)
pkg_check_modules(libarchive REQUIRED IMPORTED_TARGET libarchive)
include(${CMAKE_CURRENT_LIST_DIR}/libraries.cmake)

# Makes static::NAME from a pkg-config module. What runs inside a game must not bind to the game's own copy.
function(preheat_find_static name module)
    if(TARGET static::${name})
        return()
    endif()
    pkg_check_modules(${name} REQUIRED ${module})
    find_library(${name}_ARCHIVE lib${name}.a HINTS ${${name}_LIBDIR} REQUIRED)
    add_library(static::${name} STATIC IMPORTED)
    set_target_properties(static::${name} PROPERTIES IMPORTED_LOCATION ${${name}_ARCHIVE})
    target_include_directories(static::${name} INTERFACE ${${name}_INCLUDE_DIRS})
endfunction()

# What is installed links this one. Tests that write other formats, or encrypt, link the system's.
add_library(shipped_libarchive INTERFACE)
target_link_libraries(shipped_libarchive INTERFACE PkgConfig::libarchive)

# Without these, the programs are built without their windows.
if(PREHEAT_HAS_OWN_LIBRARIES)
    find_package(glfw3 3.4 QUIET)
else()
    find_package(glfw3 3.3 QUIET)
endif()
pkg_check_modules(imgui QUIET IMPORTED_TARGET imgui>=1.86)

# For Windows all are static already. A distribution that builds with its own libraries gets its shared ones.
if(PREHEAT_HAS_OWN_LIBRARIES AND NOT WIN32)
    include(${CMAKE_CURRENT_LIST_DIR}/static_libraries.cmake)
endif()
