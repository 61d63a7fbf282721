# The library that the loader opens, and its manifest.
if(CMAKE_SIZEOF_VOID_P EQUAL 8)
    set(library_arch 64)
    set(library_folder lib)
    set(layer_name VK_LAYER_PREHEAT_pipelines)
    set(manifest preheat.json)
else()
    set(library_arch 32)
    set(library_folder lib32)
    # A loader that does not know library_arch keeps only one layer of each name, even one that it cannot load.
    set(layer_name VK_LAYER_PREHEAT_pipelines_32)
    set(manifest preheat-i386.json)
endif()

add_library(preheat_layer MODULE $<TARGET_OBJECTS:host_layer>)
target_link_libraries(preheat_layer PRIVATE host_device)
target_link_options(preheat_layer PRIVATE -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
if(WIN32)
    set_target_properties(preheat_layer PROPERTIES PREFIX "")
    # The loader takes a name with no backslash for one on the search path.
    set(library_path [[..\\..\\..\\lib\\VkLayer_preheat.dll]])
else()
    # It never scans, so it needs no libarchive. It stays loaded, since it saves when the game exits.
    target_link_options(preheat_layer PRIVATE -Wl,--no-undefined -Wl,--as-needed -Wl,-z,nodelete)
    # See platform/linux/forced_unwind.cpp.
    target_link_options(preheat_layer PRIVATE LINKER:--wrap=__gxx_personality_v0)
    set(library_path ../../../${library_folder}/libVkLayer_preheat.so)
endif()
set_target_properties(
    preheat_layer
    PROPERTIES OUTPUT_NAME VkLayer_preheat INSTALL_RPATH "" LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map
)
add_dependencies(product preheat_layer)
install(TARGETS preheat_layer DESTINATION ${library_folder})

set(manifests share/vulkan/implicit_layer.d)
configure_file(manifest.json ${PROJECT_BINARY_DIR}/${manifests}/${manifest} @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/${manifests}/${manifest} DESTINATION ${manifests})
