preheat_host_folder(
    SOURCES expansion.cpp manifest.cpp manifest_json.cpp plan.cpp publication.cpp recipe.cpp relative_path.cpp
            section.cpp sha256.cpp stamp.cpp step_order.cpp unpack.cpp
    USES base platform config plugins store
)
find_package(OpenSSL 3 REQUIRED COMPONENTS Crypto)
target_link_libraries(host_recipe PRIVATE Boost::json OpenSSL::Crypto PkgConfig::libarchive)
