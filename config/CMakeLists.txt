install(DIRECTORY sets DESTINATION share/preheat)
install(DIRECTORY recipes DESTINATION share/preheat USE_SOURCE_PERMISSIONS OPTIONAL)

include(licences.cmake)
if(WIN32)
    return()
endif()

# A bundle carries the command's shared libraries in this folder. Only the older kind of search path also serves the
# libraries' own libraries. The built command has the installed one's, since CMake would pad its own with empty
# entries, which stand for the working folder.
set_target_properties(
    preheat_command
    PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/preheat/libraries" INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON
)
target_link_options(preheat_command PRIVATE -Wl,--disable-new-dtags)
