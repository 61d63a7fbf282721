preheat_host_folder(
    SOURCES deploy.cpp deploy_history.cpp game_ini.cpp
    USES files plugins
)
target_link_libraries(host_deploy PRIVATE Boost::json)
