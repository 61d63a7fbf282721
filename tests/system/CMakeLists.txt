add_library(system_support OBJECT sandbox.cpp)
target_compile_options(system_support PRIVATE -O0)
target_link_libraries(system_support PUBLIC test_support Boost::json)

preheat_add_plugin(translator_faulty faulty_translator.cpp)
set_target_properties(translator_faulty PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/faulty)

set(product preheat_command preheat-demo cache_memory cache_sqlite translator_glslang translator_spirv)
foreach(name command precompile faults upkeep sample_game)
    preheat_test(
        ${name}
        SOURCES ${name}_test.cpp
        LIBRARIES system_support
        NEEDS ${product} test_layer translator_faulty
    )
endforeach()
find_package(SQLite3 REQUIRED)
target_link_libraries(test_precompile PRIVATE SQLite::SQLite3)
preheat_test(embedding SOURCES embedding_test.cpp LIBRARIES system_support preheat Vulkan::Vulkan NEEDS ${product} test_layer)
preheat_test(
    uses
    SOURCES scripted_translator.cpp uses_test.cpp
    LIBRARIES system_support preheat
    NEEDS ${product} test_layer
)
find_package(SPIRV-Tools-opt CONFIG REQUIRED)
preheat_test(
    console
    SOURCES console_test.cpp
    LIBRARIES system_support host_plugins console_core SPIRV-Tools-opt
    NEEDS ${product} test_layer
)
