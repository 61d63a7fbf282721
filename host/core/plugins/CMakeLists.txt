preheat_host_folder(
    SOURCES abi.cpp plugin_list.cpp checks.cpp code_file.cpp container.cpp instance.cpp policies.cpp
            selected_policies.cpp translator.cpp
    USES base platform config
)
