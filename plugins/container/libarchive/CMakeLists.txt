preheat_shipped_plugin(
    container_libarchive appended_zip.cpp deflate64.cpp formats.cpp plugin.cpp reader.cpp
    ${PREHEAT_SYSTEM}/utf8_locale.cpp
)
if(WIN32 OR NOT PREHEAT_HAS_OWN_LIBRARIES)
    # For Windows this library is static. A distribution that builds with its own libraries gets its shared one.
    target_link_libraries(container_libarchive PRIVATE PkgConfig::libarchive)
else()
    preheat_find_static(archive libarchive)
    preheat_find_static(lz4 liblz4)
    preheat_find_static(lzma liblzma)
    preheat_find_static(z zlib)
    preheat_find_static(zstd libzstd)
    # The system's is not position-independent.
    set(bzip2 ${PREHEAT_LIBRARIES}/lib/libbz2.a)
    if(NOT EXISTS ${bzip2})
        message(FATAL_ERROR "${bzip2} is missing. Run packaging/libraries/install, and configure again.")
    endif()
    target_sources(container_libarchive PRIVATE linux/no_decryption.c)
    target_link_libraries(
        container_libarchive PRIVATE static::archive ${bzip2} static::lz4 static::lzma static::z static::zstd
    )
endif()
