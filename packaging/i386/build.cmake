# A 32-bit build makes only the part for 32-bit games: the layer, the plugins that it loads, and the worker. They are
# installed over a 64-bit Preheat, and share no file with it.
include(${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib32)
set(CMAKE_INSTALL_RPATH "")
# A library with relocations in its code does not load under SELinux.
add_link_options(LINKER:-z,text)

add_library(preheat_sdk INTERFACE)
add_library(Preheat::sdk ALIAS preheat_sdk)
target_include_directories(preheat_sdk INTERFACE sdk/include)
include(sdk/cmake/PreheatPlugin.cmake)

add_custom_target(product)
add_subdirectory(host)
add_subdirectory(plugins)

add_executable(preheat_worker)
target_link_libraries(preheat_worker PRIVATE host_worker)
set_target_properties(
    preheat_worker PROPERTIES OUTPUT_NAME worker RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib32/preheat
)
add_dependencies(product preheat_worker)
install(TARGETS preheat_worker DESTINATION lib32/preheat)

if(PREHEAT_BUILD_TESTS)
    add_subdirectory(tests/i386)
endif()

file(READ LICENSE own_licence)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/copyright CONTENT "${own_licence}
The licences of the libraries that are linked in are in share/preheat/licences/preheat.txt.
")
install(FILES ${PROJECT_BINARY_DIR}/copyright DESTINATION share/doc/preheat-i386)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME preheat-i386)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "removes shader-compilation stutter from 32-bit Vulkan games")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ
                                                WORLD_EXECUTE)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE zstd)
set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE i386)
set(CPACK_DEBIAN_PACKAGE_MAINTAINER "The Preheat project")
set(CPACK_DEBIAN_PACKAGE_SECTION games)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "The 32-bit Vulkan layer, the plugins that it loads, and the 32-bit worker.")
# dpkg-shlibdeps would name the amd64 packages that g++-multilib links against, and not the i386 ones that a game has.
execute_process(COMMAND getconf GNU_LIBC_VERSION OUTPUT_VARIABLE glibc COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCH "[0-9]+[.][0-9]+" glibc "${glibc}")
string(REGEX MATCH "^[0-9]+" gcc ${CMAKE_CXX_COMPILER_VERSION})
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "preheat:amd64 (= ${PROJECT_VERSION}), libc6 (>= ${glibc}), libgcc-s1, libstdc++6 (>= ${gcc}), libvulkan1"
)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "mesa-vulkan-drivers | vulkan-icd")
include(CPack)
