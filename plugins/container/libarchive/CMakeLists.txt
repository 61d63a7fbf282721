preheat_shipped_plugin(
    container_libarchive appended_zip.cpp deflate64.cpp formats.cpp plugin.cpp reader.cpp
    ${PREHEAT_SYSTEM}/utf8_locale.cpp
)
target_link_libraries(container_libarchive PRIVATE shipped_libarchive)
