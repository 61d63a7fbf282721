preheat_host_folder(
    SOURCES manifest.cpp manifest_json.cpp publication.cpp relative_path.cpp sha256.cpp stamp.cpp unpack.cpp
    USES config platform threads
)
find_package(OpenSSL 3 REQUIRED COMPONENTS Crypto)
target_link_libraries(host_files PRIVATE Boost::json OpenSSL::Crypto shipped_libarchive)
