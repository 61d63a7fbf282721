# CPack runs this on the files that it is about to pack.
file(GLOB_RECURSE staged "${CPACK_TEMPORARY_DIRECTORY}/*")
foreach(name preheat preheat-demo)
    if(NOT staged MATCHES "/share/preheat/licences/${name}\\.txt")
        message(FATAL_ERROR "The package would lack share/preheat/licences/${name}.txt, the licences of what is linked "
                            "in. They are collected from /usr/share/doc/*/copyright: see config/licences.cmake.")
    endif()
endforeach()

# Only the archive has the scripts that install it, and the list from which they work.
if(CPACK_GENERATOR STREQUAL TZST)
    set(top ${CPACK_TEMPORARY_DIRECTORY})
    set(scripts ${CMAKE_CURRENT_LIST_DIR}/archive)
    file(COPY ${scripts}/install ${scripts}/uninstall DESTINATION ${top})
    file(COPY ${scripts}/installer.bash DESTINATION ${top}/share/preheat)
    file(GLOB_RECURSE files RELATIVE ${top} ${top}/*)
    execute_process(
        COMMAND sha256sum -- ${files}
        WORKING_DIRECTORY ${top} OUTPUT_FILE ${top}/share/preheat/files.sha256 COMMAND_ERROR_IS_FATAL ANY
    )
endif()

# Folders and the recipes follow the umask of whoever packs.
if(CMAKE_HOST_UNIX)
    execute_process(COMMAND chmod -R go=u,go-w "${CPACK_TEMPORARY_DIRECTORY}" COMMAND_ERROR_IS_FATAL ANY)
endif()
