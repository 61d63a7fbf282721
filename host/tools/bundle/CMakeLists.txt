preheat_host_folder(
    SOURCES bundle.cpp bundle_file.cpp contents.cpp create_bundle.cpp install_files.cpp installed_sets.cpp set_file.cpp
            shader_code.cpp unshippable.cpp
    USES download files plugins precompile recipe signature
)
target_link_libraries(host_bundle PRIVATE Boost::json shipped_libarchive)
