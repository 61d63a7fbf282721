# vkd3d-shader, from the copy in Wine's source.
set(wine ${SOURCES}/vkd3d)
set(vkd3d ${wine}/libs/vkd3d)
set(generated ${CMAKE_BINARY_DIR}/vkd3d)

# That copy includes two Direct3D headers, which only Wine's whole build can make usable. It needs just their enums.
function(copy_enums from header)
    file(READ ${wine}/include/${from} text)
    string(REGEX MATCHALL "typedef enum[^}]*}[^;]*" enums "${text}")
    file(CONFIGURE OUTPUT ${generated}/${header} CONTENT "#pragma once\n@enums@;\n" @ONLY)
endfunction()
copy_enums(d3dcommon.idl d3dcommon.h)
copy_enums(d3dx9shader.h d3dx9shader.h)
file(COPY ${wine}/include/wine DESTINATION ${generated})
# Wine defines this in libvkd3d, which is not built here.
file(CONFIGURE OUTPUT ${generated}/debug_variable.c CONTENT "const char* const vkd3d_dbg_env_name = \"VKD3D_SHADER_DEBUG\";\n")

find_package(BISON 3 REQUIRED)
find_package(FLEX REQUIRED)
foreach(language hlsl preproc)
    bison_target(${language}_parser ${vkd3d}/libs/vkd3d-shader/${language}.y ${generated}/${language}.tab.c)
    flex_target(${language}_scanner ${vkd3d}/libs/vkd3d-shader/${language}.l ${generated}/${language}.yy.c)
    add_flex_bison_dependency(${language}_scanner ${language}_parser)
endforeach()

file(GLOB sources ${vkd3d}/libs/vkd3d-shader/*.c)
add_library(
    vkd3d-shader STATIC
    ${sources} ${vkd3d}/libs/vkd3d-common/debug.c ${vkd3d}/libs/vkd3d-common/memory.c ${generated}/debug_variable.c
    ${generated}/hlsl.tab.c ${generated}/hlsl.yy.c ${generated}/preproc.tab.c ${generated}/preproc.yy.c
)
target_include_directories(
    vkd3d-shader PRIVATE ${generated} ${vkd3d} ${vkd3d}/include ${vkd3d}/include/private ${vkd3d}/libs/vkd3d-shader
)
if(NOT WIN32)
    target_include_directories(vkd3d-shader PRIVATE ${CMAKE_CURRENT_LIST_DIR}/linux)
endif()
target_compile_definitions(
    vkd3d-shader PRIVATE HAVE_BUILTIN_CLZ HAVE_SYNC_ADD_AND_FETCH HAVE_SYNC_BOOL_COMPARE_AND_SWAP VKD3D_NO_TRACE_MESSAGES
)
# The translator leaves the library with an exception when one of its assertions fails. Those name their file, which must
# not put the builder's home folder into the plugin.
target_compile_options(vkd3d-shader PRIVATE -fexceptions -fmacro-prefix-map=${vkd3d}/=)
install_library(vkd3d-shader)
install(FILES ${vkd3d}/include/vkd3d_shader.h ${vkd3d}/include/vkd3d_types.h DESTINATION include)
describe_module(libvkd3d-shader 1.14 vkd3d-shader)
install_licence(vkd3d libs/vkd3d/COPYING)
install(FILES ${wine}/COPYING.LIB DESTINATION share/licences RENAME text-of-LGPL-2.1.txt)
