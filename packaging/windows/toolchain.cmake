# Cross-compiles for 64-bit Windows with MinGW-w64, against what packaging/libraries/install has built.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)

# The other kind of this compiler has no std::thread.
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc-posix)
set(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++-posix)
set(CMAKE_RC_COMPILER x86_64-w64-mingw32-windres)

include(${CMAKE_CURRENT_LIST_DIR}/../libraries_folder.cmake)
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES PREHEAT_LIBRARIES)

set(CMAKE_FIND_ROOT_PATH ${PREHEAT_LIBRARIES})
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
set(ENV{PKG_CONFIG_LIBDIR} ${PREHEAT_LIBRARIES}/lib/pkgconfig)
set(ENV{PKG_CONFIG_PATH} "")

# Holds a mended header of the C++ library, if this compiler needs one.
set(CMAKE_CXX_FLAGS_INIT "-isystem \"${PREHEAT_LIBRARIES}/mended\"")
