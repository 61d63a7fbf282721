find_package(SPIRV-Tools-opt CONFIG REQUIRED)
preheat_test(
    translators
    SOURCES glslang_test.cpp spirv_test.cpp
    LIBRARIES host_plugins SPIRV-Tools-opt
    NEEDS translator_glslang translator_spirv
)
