preheat_test(
    translators
    SOURCES glslang_test.cpp hlsl_test.cpp spirv_test.cpp
    LIBRARIES host_plugins SPIRV-Tools-opt
    NEEDS translator_glslang translator_spirv
)
if(TARGET translator_dxbc)
    preheat_test(
        dxbc
        SOURCES dxbc_test.cpp
        LIBRARIES host_plugins SPIRV-Tools-opt ${vkd3d-shader_ARCHIVE}
        NEEDS translator_dxbc preheat_command cache_sqlite test_layer
    )
    target_include_directories(test_dxbc SYSTEM PRIVATE ${vkd3d_INCLUDE_DIRS})
endif()
