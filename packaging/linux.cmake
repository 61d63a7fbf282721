# The part of packages.cmake that only Linux has.
install(DIRECTORY packaging/systemd/ DESTINATION share/systemd/user)
install(FILES packaging/completion.bash DESTINATION share/bash-completion/completions RENAME preheat)
install(FILES packaging/completion.bash DESTINATION share/bash-completion/completions RENAME preheat-demo)
foreach(module preheat preheat-plugin)
    configure_file(sdk/cmake/${module}.pc.in ${made}/${module}.pc @ONLY)
    install(FILES ${made}/${module}.pc DESTINATION lib/pkgconfig COMPONENT development)
endforeach()

find_package(Python3 REQUIRED COMPONENTS Interpreter)
function(preheat_man_page name target)
    set(script ${PROJECT_SOURCE_DIR}/packaging/man/make_page.py)
    set(template ${PROJECT_SOURCE_DIR}/packaging/man/${name}.1.in)
    add_custom_command(
        OUTPUT ${made}/${name}.1.gz
        COMMAND Python3::Interpreter ${script} $<TARGET_FILE:${target}> ${PROJECT_VERSION} ${template} ${made}/${name}.1.gz
        DEPENDS ${target} ${script} ${template}
        VERBATIM
    )
    add_custom_target(man_${name} ALL DEPENDS ${made}/${name}.1.gz)
    add_dependencies(product man_${name})
    install(FILES ${made}/${name}.1.gz DESTINATION share/man/man1)
endfunction()
preheat_man_page(preheat preheat_command)
preheat_man_page(preheat-demo preheat-demo)

# The LGPL gives whoever gets the plugin the right to link it with another vkd3d.
if(TARGET translator_dxbc)
    if(PREHEAT_HAS_OWN_LIBRARIES)
        file(STRINGS packaging/libraries/sources.txt pin REGEX "^vkd3d .* main/")
        string(REGEX REPLACE ".*/" "" archive "${pin}")
        string(CONCAT vkd3d_source "the folder `libs/vkd3d` of Wine's source, which Debian has as `${archive}`.\n"
                                   "`packaging/libraries/shaders/vkd3d.cmake` in Preheat's source builds it")
    else()
        set(vkd3d_source "the source package `vkd3d` of the distribution that this Preheat was built on")
    endif()
    configure_file(packaging/vkd3d.md.in ${made}/vkd3d.md @ONLY)
    install(FILES ${made}/vkd3d.md DESTINATION share/preheat/licences)
    install(FILES $<TARGET_OBJECTS:translator_dxbc> sdk/cmake/plugin.map DESTINATION lib/preheat/dxbc-objects)
    install(FILES $<TARGET_FILE:translator_shared> DESTINATION lib/preheat/dxbc-objects)
    install(FILES $<TARGET_FILE:SPIRV-Tools-static> DESTINATION lib/preheat/dxbc-objects RENAME libSPIRV-Tools.a)
endif()

file(READ LICENSE own_licence)
file(CONFIGURE OUTPUT ${made}/copyright CONTENT "${own_licence}
The licences of the libraries that are linked in are in share/preheat/licences: preheat.txt and preheat-demo.txt.
The plugin translator_dxbc.so holds vkd3d-shader, which is under the GNU LGPL 2.1 or later: see vkd3d.md there.
")
install(FILES ${made}/copyright DESTINATION share/doc/preheat)
install(FILES LICENSE DESTINATION share/doc/preheat-dev RENAME copyright COMPONENT development)

set(CPACK_GENERATOR DEB TZST)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE zstd)
set(CPACK_DEBIAN_PACKAGE_MAINTAINER "The Preheat project")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

set(CPACK_DEBIAN_RUNTIME_PACKAGE_NAME preheat)
set(CPACK_DEBIAN_RUNTIME_PACKAGE_SECTION games)
set(CPACK_DEBIAN_RUNTIME_PACKAGE_SHLIBDEPS ON)
# CPack's own making of these warns of each plugin, which has no version in its name.
get_target_property(library_version preheat SOVERSION)
file(CONFIGURE OUTPUT ${made}/shlibs CONTENT "libpreheat ${library_version} preheat (>= ${PROJECT_VERSION})\n")
file(CONFIGURE OUTPUT ${made}/triggers CONTENT "activate-noawait ldconfig\n")
set(CPACK_DEBIAN_RUNTIME_PACKAGE_CONTROL_EXTRA ${made}/shlibs ${made}/triggers)
set(CPACK_DEBIAN_RUNTIME_PACKAGE_RECOMMENDS "mesa-vulkan-drivers | vulkan-icd")
set(CPACK_DEBIAN_RUNTIME_DESCRIPTION "The command, the Vulkan layer, libpreheat, the plugins and the sample game.")

set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_NAME preheat-dev)
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_DEPENDS "preheat (= ${PROJECT_VERSION}), libvulkan-dev")
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_RECOMMENDS "cmake, g++ | c++-compiler, make, pkg-config, spirv-headers")
set(CPACK_DEBIAN_DEVELOPMENT_DESCRIPTION "The headers, the CMake package, the pkg-config files and the examples.")
