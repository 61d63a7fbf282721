preheat_host_folder(
    SOURCES build.cpp expansion.cpp ingredients.cpp logs.cpp manifest.cpp manifest_json.cpp output_guards.cpp
            plan.cpp publication.cpp recipe.cpp relative_path.cpp schedule.cpp section.cpp sha256.cpp stamp.cpp
            step_cache.cpp step_order.cpp step_runner.cpp toolbox.cpp tree.cpp unpack.cpp
    USES base platform config plugins store
)
find_package(OpenSSL 3 REQUIRED COMPONENTS Crypto)
target_link_libraries(host_recipe PRIVATE Boost::json OpenSSL::Crypto PkgConfig::libarchive)
