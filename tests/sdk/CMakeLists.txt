# Each header must compile alone, and twice over: a C header as C99 and as C++20, the helper without exceptions or RTTI.
set(bare_cxx -fno-exceptions -fno-rtti)
file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/sdk/include ${PROJECT_SOURCE_DIR}/sdk/include/preheat/*)
add_library(sdk_headers_alone OBJECT)
foreach(header IN LISTS headers)
    set(suffixes cpp)
    if(header MATCHES "\\.h$")
        list(APPEND suffixes c)
    endif()
    foreach(suffix IN LISTS suffixes)
        file(CONFIGURE OUTPUT ${header}.${suffix} CONTENT "#include <${header}>\n#include <${header}>\n")
        target_sources(sdk_headers_alone PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${header}.${suffix})
    endforeach()
endforeach()
target_link_libraries(sdk_headers_alone PRIVATE Preheat::sdk Vulkan::Headers)
target_compile_options(sdk_headers_alone PRIVATE -pedantic-errors "$<$<COMPILE_LANGUAGE:CXX>:${bare_cxx}>")
set_target_properties(sdk_headers_alone PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

foreach(kind scheduler draw_policy deployer)
    preheat_add_plugin(sdk_${kind} ${kind}_plugin.cpp)
    target_compile_options(sdk_${kind} PRIVATE ${bare_cxx})
    set_target_properties(sdk_${kind} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/sdk_plugins)
endforeach()

preheat_test(
    sdk
    SOURCES sdk_test.cpp
    LIBRARIES host_plugins
    NEEDS sdk_headers_alone sdk_scheduler sdk_draw_policy sdk_deployer
          cache_memory cache_sqlite translator_glslang translator_spirv
)
target_compile_definitions(test_sdk PRIVATE NM="${CMAKE_NM}")
