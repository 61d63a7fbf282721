preheat_shipped_plugin(deployer_archive archive.cpp ../shared/draft.cpp)
target_link_libraries(deployer_archive PRIVATE PkgConfig::libarchive)
