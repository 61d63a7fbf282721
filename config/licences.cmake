# The licence texts that a bundle takes along with Preheat's own files, from the packages that Preheat is built with.
# A text that is not found is not written. `bundle create` then asks the set file for it.
set(licences ${PROJECT_BINARY_DIR}/share/preheat/licences)

# Writes NAME.txt: `text`, the copyright file of each package, and the common licences that those refer to.
function(preheat_licence name text)
    foreach(package IN LISTS ARGN)
        file(GLOB files /usr/share/doc/${package}/copyright)
        if(NOT files)
            file(REMOVE ${licences}/${name}.txt)
            return()
        endif()
        list(GET files -1 file)
        file(READ ${file} notice)
        string(REGEX REPLACE "^/usr/share/doc/|/copyright$" "" package ${file})
        string(APPEND text "\n======== ${package} ========\n\n${notice}")
    endforeach()
    string(REGEX MATCHALL "/usr/share/common-licenses/[A-Za-z0-9.-]*[A-Za-z0-9]" common "${text}")
    list(REMOVE_DUPLICATES common)
    foreach(file IN LISTS common)
        if(EXISTS ${file})
            file(READ ${file} notice)
            string(APPEND text "\n======== ${file} ========\n\n${notice}")
        endif()
    endforeach()
    file(WRITE ${licences}/${name}.txt "${text}")
endfunction()

# What is linked into the command and the plugins.
set(linked_in glslang-dev libboost1.*[0-9]-dev libcli11-dev libfmt-dev libinih-dev libspdlog-dev
              libspirv-cross-c-shared-dev libsqlite3-dev libvulkan-dev libxxhash-dev libzstd-dev spirv-tools*)
if(TARGET cache_redis)
    list(APPEND linked_in libhiredis-dev)
endif()
if(TARGET translator_dxbc)
    list(APPEND linked_in libvkd3d-dev)
endif()
file(READ ${PROJECT_SOURCE_DIR}/LICENSE own)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/LICENSE)
preheat_licence(preheat "${own}" ${linked_in})

# The shared libraries: libcrypto, libarchive, and what those need.
foreach(library libacl libarchive libbz2 liblz4 liblzma libnettle libxml2 libxxhash libzstd)
    preheat_licence(${library} "" ${library}*)
endforeach()
preheat_licence(libcrypto "" libssl3*)
preheat_licence(libicudata "" libicu[0-9]*)
preheat_licence(libicuuc "" libicu[0-9]*)
preheat_licence(libz "" zlib1g)

file(MAKE_DIRECTORY ${licences})
install(DIRECTORY ${licences} DESTINATION share/preheat)
