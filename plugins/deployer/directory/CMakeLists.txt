preheat_shipped_plugin(deployer_directory directory.cpp ../shared/draft.cpp)
