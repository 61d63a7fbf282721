preheat_host_folder(
    SOURCES added_catalogs.cpp catalog_client.cpp catalog_folder.cpp engines.cpp index.cpp publish.cpp
            similar_entries.cpp update_format.cpp
    USES download files launcher runtime signature
)
preheat_find_static(zstd libzstd)
target_link_libraries(host_catalog PRIVATE Boost::json static::zstd)
