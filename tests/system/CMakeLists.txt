add_library(system_support OBJECT sandbox.cpp)
target_compile_options(system_support PRIVATE -O0)
target_link_libraries(system_support PUBLIC test_support Boost::json)

preheat_add_plugin(translator_faulty faulty_translator.cpp)
set_target_properties(translator_faulty PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/faulty)

foreach(name command precompile faults upkeep sample_game playing)
    preheat_test(
        ${name}
        SOURCES ${name}_test.cpp
        LIBRARIES system_support
        NEEDS product test_layer translator_faulty
    )
endforeach()
find_package(SQLite3 REQUIRED)
target_link_libraries(test_precompile PRIVATE SQLite::SQLite3)

add_library(embedded_support OBJECT embedded.cpp)
target_compile_options(embedded_support PRIVATE -O0)
target_link_libraries(embedded_support PUBLIC test_support preheat Vulkan::Vulkan Boost::unit_test_framework)
foreach(version 1 2)
    preheat_add_plugin(swappable_${version} swappable_policies.c)
    target_compile_definitions(swappable_${version} PRIVATE VERSION=${version})
endforeach()
foreach(name embedding engines newer_vulkan draws scheduling swapping ready_path)
    preheat_test(
        ${name}
        SOURCES ${name}_test.cpp
        LIBRARIES system_support embedded_support
        NEEDS product test_layer swappable_1 swappable_2 sdk_draw_policy
    )
endforeach()
preheat_test(
    updates
    SOURCES updates_test.cpp
    LIBRARIES system_support embedded_support console_linked_in host_precompile
    NEEDS product test_layer
)
preheat_test(
    engines_radv
    SOURCES engines_radv_test.cpp
    LIBRARIES system_support embedded_support
    NEEDS product test_layer
    DRIVER radv
)
add_dependencies(test_embedding preheat-minimal)
set_target_properties(test_ready_path PROPERTIES ENABLE_EXPORTS ON)

preheat_test(
    uses
    SOURCES scripted_translator.cpp uses_test.cpp
    LIBRARIES system_support preheat
    NEEDS product test_layer
)
preheat_test(
    console
    SOURCES console_test.cpp
    LIBRARIES system_support host_plugins console_core SPIRV-Tools-opt
    NEEDS product test_layer
)
