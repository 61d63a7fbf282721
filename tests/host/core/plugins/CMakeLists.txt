set(samples)
foreach(
    name
    good rebuilt newer_minor later_kind
    bad_name bad_setting missing_function no_entry other_major short_table unresolved
)
    # Not through preheat_add_plugin, which would refuse to link a missing symbol.
    add_library(test_plugin_${name} MODULE sample_plugin.c)
    target_link_libraries(test_plugin_${name} PRIVATE Preheat::sdk)
    target_compile_definitions(test_plugin_${name} PRIVATE NAME="${name}" SAMPLE_${name})
    set_target_properties(
        test_plugin_${name}
        PROPERTIES PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/sample_plugins
    )
    list(APPEND samples test_plugin_${name})
endforeach()

preheat_test(plugins SOURCES plugin_list_test.cpp translator_test.cpp LIBRARIES host_plugins NEEDS ${samples} cache_memory cache_sqlite)
