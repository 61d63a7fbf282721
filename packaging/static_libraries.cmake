# The archive for Linux runs on any distribution, so its files may need no shared library but the C and C++ libraries and
# the Vulkan loader. This makes the other targets stand for static libraries. It also saves the time to load them at
# each start of the command, and so of each game.
find_package(OpenSSL 3 REQUIRED)
preheat_find_static(crypto libcrypto)
preheat_find_static(ssl libssl)
list(REMOVE_ITEM crypto_STATIC_LIBRARIES crypto)
set_target_properties(OpenSSL::Crypto PROPERTIES IMPORTED_LOCATION ${crypto_ARCHIVE})
target_link_libraries(OpenSSL::Crypto INTERFACE ${crypto_STATIC_LIBRARIES})
set_target_properties(OpenSSL::SSL PROPERTIES IMPORTED_LOCATION ${ssl_ARCHIVE})

find_package(ZLIB REQUIRED)
preheat_find_static(z zlib)
set_target_properties(ZLIB::ZLIB PROPERTIES IMPORTED_LOCATION_RELEASE ${z_ARCHIVE})

preheat_find_static(archive libarchive)
preheat_find_static(lz4 liblz4)
preheat_find_static(lzma liblzma)
preheat_find_static(zstd libzstd)
# The system's is not position-independent.
set(bzip2 ${PREHEAT_LIBRARIES}/lib/libbz2.a)
if(NOT EXISTS ${bzip2})
    message(FATAL_ERROR "${bzip2} is missing. Run packaging/libraries/install, and configure again.")
endif()
target_link_libraries(static::archive INTERFACE ${bzip2} static::lz4 static::lzma static::z static::zstd)
add_library(no_encryption OBJECT ${CMAKE_CURRENT_LIST_DIR}/no_encryption.c)
target_include_directories(no_encryption PRIVATE ${archive_INCLUDE_DIRS})
set_target_properties(
    shipped_libarchive PROPERTIES INTERFACE_LINK_LIBRARIES "no_encryption;$<TARGET_OBJECTS:no_encryption>;static::archive"
)

# Debian's Dear ImGui takes its font code from stb.
if(imgui_FOUND)
    preheat_find_static(imgui imgui)
    preheat_find_static(stb stb)
    set_target_properties(PkgConfig::imgui PROPERTIES INTERFACE_LINK_LIBRARIES "${imgui_ARCHIVE};${stb_ARCHIVE}")
endif()
