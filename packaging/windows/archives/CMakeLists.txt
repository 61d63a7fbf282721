# libarchive, for Windows. It looks for the compressors, so they must be installed. SOURCES holds the unpacked archives.
cmake_minimum_required(VERSION 3.25)
project(Archives LANGUAGES C)
include(../../libraries/describe.cmake)

foreach(part ACL CAT CPIO EXPAT ICONV INSTALL LIBB2 LIBXML2 OPENSSL PCREPOSIX TAR TEST XATTR)
    set(ENABLE_${part} OFF CACHE BOOL "")
endforeach()
# It runs a program to find out whether zlib needs ZLIB_WINAPI. It does not.
set(CMAKE_CROSSCOMPILING_EMULATOR false)
set(LIBLZMA_LIBRARY ${CMAKE_INSTALL_PREFIX}/lib/libliblzma.a CACHE FILEPATH "")
add_subdirectory(${SOURCES}/libarchive libarchive EXCLUDE_FROM_ALL)
install_library(archive_static)
install(FILES ${SOURCES}/libarchive/libarchive/archive.h ${SOURCES}/libarchive/libarchive/archive_entry.h DESTINATION include)
describe_module(libarchive 3.6.2 archive_static z bz2 lz4 liblzma zstd bcrypt)
install_licence(libarchive COPYING)
