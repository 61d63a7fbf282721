preheat_host_folder(
    SOURCES added_catalogs.cpp catalog_client.cpp catalog_folder.cpp engines.cpp index.cpp publish.cpp
    USES download files launcher runtime signature
)
target_link_libraries(host_catalog PRIVATE Boost::json)
