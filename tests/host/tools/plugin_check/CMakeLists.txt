# Each of these plugins is sound until its setting `fault` names a fault.
set(broken)
function(broken_plugin name source)
    preheat_add_plugin(broken_${name} ${source})
    target_compile_options(broken_${name} PRIVATE -O0)
    set_target_properties(broken_${name} PROPERTIES C_EXTENSIONS ON)
    set_target_properties(
        broken_${name}
        PROPERTIES OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/broken
    )
    set(broken ${broken} broken_${name} PARENT_SCOPE)
endfunction()
broken_plugin(cache broken_cache.cpp)
broken_plugin(container broken_container.cpp)
broken_plugin(deployer broken_deployer.cpp)
broken_plugin(policies broken_policies.c)
broken_plugin(translator broken_translator.c)

# What comes before any setting is read needs a file of its own.
foreach(fault crash_on_load crash_in_entry crash_on_unload two_tables namesakes any_extension leak stays origin)
    broken_plugin(${fault} broken_policies.c)
    target_compile_definitions(broken_${fault} PRIVATE FILE_FAULT="${fault}" FAULT_${fault})
    set_target_properties(broken_${fault} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endforeach()
# Without the version script.
set_target_properties(broken_leak PROPERTIES LINK_OPTIONS "")
if(NOT WIN32)
    target_link_options(broken_stays PRIVATE -Wl,-z,nodelete)
    # It needs a library that only $ORIGIN leads to.
    target_link_options(broken_origin PRIVATE -Wl,--no-as-needed -L$<TARGET_FILE_DIR:broken_leak> -l:leak.so)
    set_target_properties(broken_origin PROPERTIES BUILD_RPATH "$ORIGIN")
    add_dependencies(broken_origin broken_leak)
endif()

preheat_test(
    conformance
    SOURCES conformance_test.cpp
    LIBRARIES system_support test_archives test_cache_calls
    NEEDS product ${broken} example_container test_plugin_later_kind test_plugin_no_entry test_plugin_other_major
          test_plugin_short_table test_plugin_unresolved engine_pack_seeds
)
