# bzip2 for the libarchive plugin on Linux, where the system's static library cannot go into a shared one. SOURCES holds
# the unpacked archives.
cmake_minimum_required(VERSION 3.25)
project(Bzip2 LANGUAGES C)
include(../describe.cmake)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

plain_library(bz2 bzip2 SOURCES blocksort.c bzlib.c compress.c crctable.c decompress.c huffman.c randtable.c HEADERS bzlib.h)
install_licence(bzip2 LICENSE)
