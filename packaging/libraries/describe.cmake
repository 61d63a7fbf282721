# The libraries' own install rules need their tools and every library built. These install only what Preheat links.

# install_library(TARGET...) builds each, and installs it as lib/libTARGET.a.
function(install_library)
    add_custom_target(build_${ARGV0} ALL DEPENDS ${ARGV})
    foreach(target IN LISTS ARGV)
        install(FILES $<TARGET_FILE:${target}> DESTINATION lib RENAME lib${target}.a)
    endforeach()
endfunction()

# plain_library(TARGET FOLDER SOURCES pattern... HEADERS file...) is for a library that needs no configuration.
function(plain_library target folder)
    cmake_parse_arguments(arg "" "" "SOURCES;HEADERS" ${ARGN})
    list(TRANSFORM arg_SOURCES PREPEND ${SOURCES}/${folder}/)
    list(TRANSFORM arg_HEADERS PREPEND ${SOURCES}/${folder}/)
    file(GLOB sources ${arg_SOURCES})
    add_library(${target} STATIC ${sources})
    target_include_directories(${target} PUBLIC ${SOURCES}/${folder})
    install_library(${target})
    install(FILES ${arg_HEADERS} DESTINATION include)
endfunction()

# describe_package(PACKAGE VERSION TARGET [LIBRARY...]) lets find_package(PACKAGE) give TARGET, which is the first of the
# installed libraries and links the others. Further calls add targets.
function(describe_package package version target)
    list(TRANSFORM ARGN REPLACE ".+" "${CMAKE_INSTALL_PREFIX}/lib/lib\\0.a" OUTPUT_VARIABLE files)
    set(type INTERFACE)
    if(files)
        set(type STATIC)
        list(POP_FRONT files location)
    endif()
    set_property(GLOBAL APPEND_STRING PROPERTY ${package}_text "
if(NOT TARGET ${target})
    add_library(${target} ${type} IMPORTED)
    set_target_properties(${target} PROPERTIES IMPORTED_LOCATION \"${location}\")
    target_include_directories(${target} INTERFACE \"${CMAKE_INSTALL_PREFIX}/include\")
    target_link_libraries(${target} INTERFACE \"${files}\")
endif()
")
    get_property(text GLOBAL PROPERTY ${package}_text)
    set(start ${CMAKE_BINARY_DIR}/described/${package}Config)
    file(WRITE ${start}.cmake "${text}")
    file(WRITE ${start}Version.cmake "set(PACKAGE_VERSION ${version})\nset(PACKAGE_VERSION_COMPATIBLE TRUE)\n")
    install(FILES ${start}.cmake ${start}Version.cmake DESTINATION lib/cmake/${package})
endfunction()

# describe_module(MODULE VERSION LIBRARY...) does the same for pkg-config.
function(describe_module module version)
    list(TRANSFORM ARGN PREPEND -l)
    list(JOIN ARGN " " flags)
    string(REPLACE " " "\\ " prefix "${CMAKE_INSTALL_PREFIX}")
    set(file ${CMAKE_BINARY_DIR}/described/${module}.pc)
    file(WRITE ${file} "libdir=${prefix}/lib\nName: ${module}\nDescription: ${module}\nVersion: ${version}\n"
                       "Libs: -L\${libdir} ${flags}\nCflags: -I${prefix}/include\n")
    install(FILES ${file} DESTINATION lib/pkgconfig)
endfunction()

# install_licence(NAME FILE) takes FILE from that source.
function(install_licence name file)
    install(FILES ${SOURCES}/${name}/${file} DESTINATION share/licences RENAME ${name}.txt)
endfunction()
