preheat_host_folder(
    SOURCES bundle.cpp contents.cpp create_bundle.cpp install_files.cpp set_file.cpp unshippable.cpp
    USES files plugins recipe scan
)
target_link_libraries(host_bundle PRIVATE Boost::json PkgConfig::libarchive)
