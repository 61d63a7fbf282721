if(NOT TARGET translator_shared)
    add_subdirectory(../shared shared)
endif()

preheat_shipped_plugin(
    translator_glslang
    buffer_arrays.cpp
    compiler.cpp
    find.cpp
    hlsl_dialect.cpp
    hlsl_entries.cpp
    hlsl_outline.cpp
    includes.cpp
    macros.cpp
    messages.cpp
    names.cpp
    plugin.cpp
    source.cpp
    token_editor.cpp
    version.cpp
)
# glslang's header declares its HLSL calls only with this.
target_compile_definitions(translator_glslang PRIVATE ENABLE_HLSL)
target_link_libraries(
    translator_glslang
    PRIVATE translator_shared Boost::headers glslang::glslang glslang::glslang-default-resource-limits
)
# glslang is built without the type information that this one check of UndefinedBehaviorSanitizer reads.
set_source_files_properties(compiler.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=vptr)
