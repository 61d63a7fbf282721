# preheat_add_plugin(TARGET SOURCE...) builds TARGET.so, which exports its entry point and nothing else.
function(preheat_add_plugin target)
    set(exports ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/plugin.map)
    add_library(${target} MODULE ${ARGN})
    target_link_libraries(${target} PRIVATE Preheat::sdk)
    target_link_options(${target} PRIVATE -Wl,--version-script=${exports} -Wl,--no-undefined)
    set_target_properties(${target} PROPERTIES PREFIX "" LINK_DEPENDS ${exports})
endfunction()
