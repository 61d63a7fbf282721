# The order of imports. A folder may use only folders of earlier entries, and commas join folders that are peers.
set(order
    core/base
    core/platform
    core/config,core/threads
    core/plugins
    core/store
    shaders/scan,shaders/spirv_codec
    shaders/translate,vulkan
    precompile
    runtime/frame
    runtime
    runtime/device
    tools/files
    tools/download,tools/signature
    tools/deploy,tools/fossilize,tools/plugin_check,tools/recipe,tools/report
    tools/bundle,tools/launcher
    tools/catalog,tools/dxvk,tools/window
    frontends/api,frontends/cli,frontends/layer,frontends/worker
)
# These are loaded into a game, and may use nothing under tools/.
set(in_a_game frontends/api frontends/layer)
set(vulkan_users vulkan device fossilize api cli layer)

# Stands in front of the system's Vulkan headers for every other folder.
set(no_vulkan ${CMAKE_CURRENT_BINARY_DIR}/no_vulkan)
file(CONFIGURE OUTPUT ${no_vulkan}/vulkan/vulkan_core.h
     CONTENT "#error Only host/vulkan, host/runtime/device, the importer of Fossilize archives and the front ends include Vulkan.\n")

# preheat_host_folder([OBJECTS] SOURCES file... USES folder...) makes the library host_FOLDER, named by the
# last part of its path. Its include path reaches only its own headers and those of the folders that it uses, so a wrong
# import does not compile.
function(preheat_host_folder)
    cmake_parse_arguments(arg "OBJECTS" "" "SOURCES;USES" ${ARGN})
    cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
    if(arg_OBJECTS)
        add_library(host_${folder} OBJECT ${arg_SOURCES})
    else()
        add_library(host_${folder} STATIC ${arg_SOURCES})
    endif()

    set(view ${CMAKE_CURRENT_BINARY_DIR}/view)
    cmake_path(RELATIVE_PATH CMAKE_CURRENT_SOURCE_DIR BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE path)
    cmake_path(GET path PARENT_PATH parent)
    file(MAKE_DIRECTORY ${view}/${parent})
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${view}/${path} SYMBOLIC)
    target_include_directories(host_${folder} PUBLIC ${view})
    if(NOT folder IN_LIST vulkan_users)
        target_include_directories(host_${folder} PRIVATE ${no_vulkan})
    endif()

    foreach(used IN LISTS arg_USES)
        if(NOT used IN_LIST usable_folders)
            message(FATAL_ERROR "${path} may not use ${used}. See the order of imports in host/CMakeLists.txt.")
        endif()
        target_link_libraries(host_${folder} PUBLIC host_${used})
    endforeach()
endfunction()

set(earlier_folders)
foreach(peers IN LISTS order)
    string(REPLACE "," ";" peers ${peers})
    foreach(folder IN LISTS peers)
        if(CMAKE_SIZEOF_VOID_P EQUAL 4 AND folder MATCHES "^(tools|frontends)/" AND NOT folder MATCHES "/(layer|worker)$")
            continue() # See packaging/i386/build.cmake.
        endif()
        set(usable_folders ${earlier_folders})
        if(folder IN_LIST in_a_game)
            list(FILTER usable_folders EXCLUDE REGEX "^tools/")
        endif()
        list(TRANSFORM usable_folders REPLACE ".*/" "")
        add_subdirectory(${folder})
    endforeach()
    list(APPEND earlier_folders ${peers})
endforeach()
