# CPack runs this on the files that it is about to pack.
file(GLOB_RECURSE staged "${CPACK_TEMPORARY_DIRECTORY}/*")
foreach(name preheat preheat-demo)
    if(NOT staged MATCHES "/share/preheat/licences/${name}\\.txt")
        message(FATAL_ERROR "The package would lack share/preheat/licences/${name}.txt, the licences of what is linked "
                            "in. They are collected from /usr/share/doc/*/copyright: see config/licences.cmake.")
    endif()
endforeach()

# Folders and the recipes follow the umask of whoever packs.
if(CMAKE_HOST_UNIX)
    execute_process(COMMAND chmod -R go=u,go-w "${CPACK_TEMPORARY_DIRECTORY}" COMMAND_ERROR_IS_FATAL ANY)
endif()
