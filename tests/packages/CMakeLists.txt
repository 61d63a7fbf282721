# Everything is installed into temporary folders. The .deb packages need root, so .ci/packages tries those.
find_package(Python3 REQUIRED COMPONENTS Interpreter)
set(modules packages_test)
if(PREHEAT_HAS_OWN_LIBRARIES)
    list(APPEND modules archive_test)
endif()
add_test(
    NAME packages
    COMMAND Python3::Interpreter -B -m unittest --verbose ${modules}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
)
set(variables BUILD_FOLDER=${PROJECT_BINARY_DIR} VERSION=${PROJECT_VERSION} VKD3D_ARCHIVE=${vkd3d-shader_ARCHIVE}
              SPIRV_HEADERS=${SPIRV_HEADERS})
set_tests_properties(packages PROPERTIES ENVIRONMENT "${variables}" COST 100)
add_test(NAME libraries COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/libraries_test.py)
