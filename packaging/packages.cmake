# What is installed beside the programs and the plugins, and the packages. Nothing installed holds the prefix, so an
# install can be moved. The components are `runtime`, the default, and `development`.
include(CMakePackageConfigHelpers)

# CMake would pad the search path of a built file with empty entries, which stand for the working folder.
set_target_properties(preheat translator_console PROPERTIES INSTALL_RPATH "")
set_target_properties(preheat-demo PROPERTIES BUILD_WITH_INSTALL_RPATH ON)

install(
    TARGETS preheat preheat_sdk
    EXPORT PreheatTargets
    RUNTIME DESTINATION bin
    LIBRARY DESTINATION lib NAMELINK_COMPONENT development
    ARCHIVE DESTINATION lib COMPONENT development
    INCLUDES DESTINATION include
)
install(FILES config/preheat.ini DESTINATION share/preheat)
install(FILES CHANGELOG.md LICENSE README.md DESTINATION share/doc/preheat)
install(DIRECTORY docs DESTINATION share/doc/preheat)
install(SCRIPT packaging/installed_docs.cmake)

set(made ${PROJECT_BINARY_DIR}/packaging)
write_basic_package_version_file(${made}/PreheatConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT PreheatTargets NAMESPACE Preheat:: DESTINATION lib/cmake/Preheat COMPONENT development)
install(
    FILES sdk/cmake/PreheatConfig.cmake ${made}/PreheatConfigVersion.cmake sdk/cmake/PreheatPlugin.cmake
          sdk/cmake/plugin.map
    DESTINATION lib/cmake/Preheat
    COMPONENT development
)
install(DIRECTORY sdk/include/preheat DESTINATION include COMPONENT development)
install(DIRECTORY sdk/examples/console sdk/examples/plugins DESTINATION share/preheat/examples COMPONENT development)
install(FILES sdk/examples/minimal.c DESTINATION share/preheat/examples COMPONENT development)

set(CPACK_PACKAGE_NAME preheat)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "removes shader-compilation stutter from Vulkan games")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
string(TOLOWER preheat-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR} CPACK_PACKAGE_FILE_NAME)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/before_packing.cmake)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
if(WIN32)
    set(CPACK_GENERATOR ZIP)
else()
    include(${CMAKE_CURRENT_LIST_DIR}/linux.cmake)
endif()
include(CPack)
