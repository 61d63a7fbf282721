preheat_host_folder(
    SOURCES config.cpp given.cpp host_settings.cpp ini.cpp ini_editor.cpp save_setting.cpp set_rules.cpp sets.cpp
            titles.cpp typed_path.cpp words.cpp
    USES base platform
)
