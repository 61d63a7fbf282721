# The lines of the house, from the bottom. A folder may use only folders on lines before its own.
set(lines "base" "platform" "config" "plugins" "store" "vulkan" "scan,translate" "prepare,recipe"
          "conformance,fossilize,frame,ship" "game,report" "api,cli,layer")
set(vulkan_users vulkan fossilize api cli layer)

# Stands in front of the system's Vulkan headers for every other folder.
set(no_vulkan ${CMAKE_CURRENT_BINARY_DIR}/no_vulkan)
file(CONFIGURE OUTPUT ${no_vulkan}/vulkan/vulkan_core.h CONTENT "#error Only host/vulkan and the doors include Vulkan.\n")

# preheat_host_folder([OBJECTS] SOURCES file... USES folder...) makes the library host_FOLDER. Its include path
# reaches only its own headers and those of the folders that it uses, so a wrong import does not compile.
function(preheat_host_folder)
    cmake_parse_arguments(arg "OBJECTS" "" "SOURCES;USES" ${ARGN})
    cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
    if(arg_OBJECTS)
        add_library(host_${folder} OBJECT ${arg_SOURCES})
    else()
        add_library(host_${folder} STATIC ${arg_SOURCES})
    endif()

    set(view ${CMAKE_CURRENT_BINARY_DIR}/view)
    file(MAKE_DIRECTORY ${view}/host)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${view}/host/${folder} SYMBOLIC)
    target_include_directories(host_${folder} PUBLIC ${view})
    if(NOT folder IN_LIST vulkan_users)
        target_include_directories(host_${folder} PRIVATE ${no_vulkan})
    endif()

    foreach(used IN LISTS arg_USES)
        if(NOT used IN_LIST folders_below)
            message(FATAL_ERROR "host/${folder} may not use host/${used}, which is not on a line below it.")
        endif()
        target_link_libraries(host_${folder} PUBLIC host_${used})
    endforeach()
endfunction()

set(folders_below)
foreach(line IN LISTS lines)
    string(REPLACE "," ";" folders ${line})
    foreach(folder IN LISTS folders)
        add_subdirectory(${folder})
    endforeach()
    list(APPEND folders_below ${folders})
endforeach()
