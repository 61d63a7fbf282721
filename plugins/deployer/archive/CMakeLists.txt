preheat_shipped_plugin(deployer_archive archive.cpp ../shared/draft.cpp ../shared/${PREHEAT_SYSTEM}/disk.cpp)
target_link_libraries(deployer_archive PRIVATE shipped_libarchive)
