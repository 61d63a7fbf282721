if(NOT TARGET translator_shared)
    add_subdirectory(../shared shared)
endif()

preheat_shipped_plugin(
    translator_glslang
    compiler.cpp
    find.cpp
    includes.cpp
    macros.cpp
    messages.cpp
    plugin.cpp
    source.cpp
    version.cpp
)
# glslang's header declares its HLSL calls only with this.
target_compile_definitions(translator_glslang PRIVATE ENABLE_HLSL)
target_link_libraries(
    translator_glslang
    PRIVATE translator_shared glslang::glslang glslang::glslang-default-resource-limits
)
# glslang is built without the type information that this one check of UndefinedBehaviorSanitizer reads.
set_source_files_properties(compiler.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=vptr)
