preheat_shipped_plugin(deployer_directory directory.cpp ../shared/draft.cpp ../shared/${PREHEAT_SYSTEM}/disk.cpp)
