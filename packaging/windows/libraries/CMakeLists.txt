# Every library but those in packaging/libraries, for Windows. SOURCES holds the unpacked archives.
cmake_minimum_required(VERSION 3.25)
project(Libraries LANGUAGES C CXX)
include(../../libraries/describe.cmake)
set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
set(CMAKE_CXX_STANDARD 20)
set(BUILD_SHARED_LIBS OFF)
set(BUILD_TESTING OFF)

foreach(name libboost1.81-dev libcli11-dev libfmt-dev libglm-dev libspdlog-dev libstb-dev)
    install(DIRECTORY ${SOURCES}/${name}/usr/include DESTINATION .)
    install_licence(${name} usr/share/doc/${name}/copyright)
endforeach()
describe_package(CLI11 2.1.2 CLI11::CLI11)
describe_package(glm 0.9.9 glm::glm)
describe_package(spdlog 1.10.0 spdlog::spdlog)

file(CONFIGURE OUTPUT boost_json.cpp CONTENT "#include <boost/json/src.hpp>\n")
file(CONFIGURE OUTPUT boost_test.cpp CONTENT "#include <boost/test/included/unit_test.hpp>\n")
foreach(part json test)
    add_library(boost_${part} STATIC ${CMAKE_BINARY_DIR}/boost_${part}.cpp)
    target_include_directories(boost_${part} PRIVATE ${SOURCES}/libboost1.81-dev/usr/include)
    install_library(boost_${part})
endforeach()
describe_package(Boost 1.81.0 Boost::headers)
describe_package(Boost 1.81.0 Boost::json boost_json)
describe_package(Boost 1.81.0 Boost::unit_test_framework boost_test)

plain_library(xxhash xxhash SOURCES xxhash.c HEADERS xxhash.h)
describe_module(libxxhash 0.8.1 xxhash)
install_licence(xxhash LICENSE)

plain_library(sqlite3 sqlite3 SOURCES sqlite3.c HEADERS sqlite3.h)
target_compile_definitions(sqlite3 PRIVATE SQLITE_OMIT_LOAD_EXTENSION SQLITE_OMIT_JSON)
describe_module(sqlite3 3.40.1 sqlite3)
install_licence(sqlite3 LICENSE.md)

plain_library(zstd libzstd/lib SOURCES common/*.c compress/*.c decompress/*.c HEADERS zstd.h zstd_errors.h)
target_compile_definitions(zstd PRIVATE ZSTD_DISABLE_ASM)
describe_module(libzstd 1.5.4 zstd)
install_licence(libzstd LICENSE)

# Its own build needs autoconf. Without a configuration it uses portable C.
set(sodium ${SOURCES}/libsodium/src/libsodium)
file(GLOB_RECURSE sodium_sources ${sodium}/*.c)
add_library(sodium STATIC ${sodium_sources})
target_include_directories(sodium PRIVATE ${sodium}/include/sodium ${SOURCES}/libsodium/builds/msvc)
target_compile_definitions(sodium PRIVATE CONFIGURED=1 SODIUM_STATIC NATIVE_LITTLE_ENDIAN HAVE_TI_MODE)
target_compile_options(sodium PRIVATE -fno-strict-aliasing -fno-strict-overflow)
install_library(sodium)
install(DIRECTORY ${sodium}/include/ DESTINATION include FILES_MATCHING PATTERN *.h)
install(FILES ${SOURCES}/libsodium/builds/msvc/version.h DESTINATION include/sodium)
describe_module(libsodium 1.0.18 sodium)
install_licence(libsodium LICENSE)

plain_library(z zlib SOURCES *.c HEADERS zlib.h zconf.h)
install_licence(zlib LICENSE)

plain_library(bz2 bzip2 SOURCES blocksort.c bzlib.c compress.c crctable.c decompress.c huffman.c randtable.c HEADERS bzlib.h)
install_licence(bzip2 LICENSE)

plain_library(lz4 lz4/lib SOURCES lz4.c lz4hc.c HEADERS lz4.h lz4hc.h)
install_licence(lz4 lib/LICENSE)

add_subdirectory(${SOURCES}/xz-utils xz EXCLUDE_FROM_ALL)
install_library(liblzma)
install(DIRECTORY ${SOURCES}/xz-utils/src/liblzma/api/ DESTINATION include FILES_MATCHING PATTERN *.h)
install_licence(xz-utils COPYING)

plain_library(hiredis hiredis SOURCES alloc.c hiredis.c net.c read.c sds.c sockcompat.c async.c)
target_compile_definitions(hiredis PRIVATE WIN32_LEAN_AND_MEAN)
install(DIRECTORY ${SOURCES}/hiredis/ DESTINATION include/hiredis FILES_MATCHING PATTERN *.h)
describe_module(hiredis 1.2.0 hiredis)
install_licence(hiredis COPYING)

plain_library(
    imgui imgui
    SOURCES imgui.cpp imgui_draw.cpp imgui_tables.cpp imgui_widgets.cpp misc/cpp/imgui_stdlib.cpp
            backends/imgui_impl_glfw.cpp
    HEADERS imconfig.h imgui.h misc/cpp/imgui_stdlib.h
)
install(FILES ${SOURCES}/imgui/backends/imgui_impl_glfw.h DESTINATION include/backends)
target_include_directories(imgui PRIVATE ${SOURCES}/glfw3/include)
describe_module(imgui 1.86 imgui)
install_licence(imgui LICENSE.txt)

# The example recipe's scripts are Lua.
file(GLOB lua_sources ${SOURCES}/lua5.4/src/*.c)
list(FILTER lua_sources EXCLUDE REGEX /luac\\.c$)
add_executable(lua5.4 ${lua_sources})
install(TARGETS lua5.4 DESTINATION tools)

# The compiler's own libraries are linked in too.
install(FILES /usr/share/doc/mingw-w64-common/copyright DESTINATION share/licences RENAME mingw-w64.txt)
install(FILES /usr/share/doc/gcc-mingw-w64-base/copyright DESTINATION share/licences RENAME gcc.txt)
foreach(licence Apache-2.0 GPL-3)
    install(FILES /usr/share/common-licenses/${licence} DESTINATION share/licences RENAME text-of-${licence}.txt)
endforeach()
# The script builds this one.
install_licence(openssl LICENSE.txt)
