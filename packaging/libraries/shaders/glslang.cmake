# glslang, without SPIRV-Tools: the translator runs the optimiser itself.
set(BUILD_EXTERNAL OFF)
set(ENABLE_OPT OFF)
set(ENABLE_SPVREMAPPER OFF)
# ccache cannot store what uses a precompiled header, and a unity build is quicker.
set(ENABLE_PCH OFF)
add_subdirectory(${SOURCES}/glslang glslang EXCLUDE_FROM_ALL)
set_target_properties(glslang PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 12)
# It needs to be the first to include spirv.hpp.
set_source_files_properties(${SOURCES}/glslang/SPIRV/SpvBuilder.cpp TARGET_DIRECTORY glslang PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
install_library(glslang glslang-default-resource-limits)
install(DIRECTORY ${SOURCES}/glslang/glslang ${CMAKE_BINARY_DIR}/include/glslang DESTINATION include FILES_MATCHING PATTERN *.h)
install(DIRECTORY ${SOURCES}/glslang/SPIRV DESTINATION include/glslang FILES_MATCHING PATTERN *.h PATTERN *.hpp)
describe_package(glslang 15.1.0 glslang::glslang glslang)
describe_package(glslang 15.1.0 glslang::glslang-default-resource-limits glslang-default-resource-limits)
install_licence(glslang LICENSE.txt)
