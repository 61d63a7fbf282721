# Builds KIND_NAME.so into the install's plugin folder. These plugins get the SDK and no more than any other.
function(preheat_shipped_plugin target)
    preheat_add_plugin(${target} ${ARGN})
    set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/preheat)
    target_compile_definitions(${target} PRIVATE PREHEAT_VERSION="${PROJECT_VERSION}")
    add_dependencies(product ${target})
    install(TARGETS ${target} DESTINATION lib/preheat)
endfunction()

add_subdirectory(cache/memory)
add_subdirectory(cache/sqlite)
add_subdirectory(translator/dxbc)
add_subdirectory(translator/glslang)
add_subdirectory(translator/spirv)
