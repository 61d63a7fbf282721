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
    pkg_check_modules(${name} REQUIRED ${module})
    find_library(${name}_ARCHIVE lib${name}.a HINTS ${${name}_LIBDIR} REQUIRED)
    add_library(static::${name} STATIC IMPORTED)
    set_target_properties(static::${name} PROPERTIES IMPORTED_LOCATION ${${name}_ARCHIVE})
    target_include_directories(static::${name} INTERFACE ${${name}_INCLUDE_DIRS})
endfunction()
