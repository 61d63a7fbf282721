preheat_host_folder(
    SOURCES cache.cpp check.cpp child.cpp container.cpp container_calls.cpp deployer.cpp environment.cpp policies.cpp
            probe.cpp samples.cpp subject.cpp translator.cpp translator_calls.cpp
    USES files plugins precompile scan
)
set_source_files_properties(child.cpp PROPERTIES COMPILE_DEFINITIONS BOOST_DLL_USE_STD_FS)
target_link_libraries(host_plugin_check PRIVATE spirv_validator)
