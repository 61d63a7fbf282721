# The Vulkan and SPIR-V headers and the shader libraries, for every target. SOURCES holds the unpacked archives.
cmake_minimum_required(VERSION 3.25)
project(ShaderLibraries LANGUAGES C CXX)
include(../describe.cmake)
set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
if(NOT WIN32)
    add_compile_options(-fno-semantic-interposition -ffunction-sections -fdata-sections)
endif()

# Debian's package has these below usr/, and Khronos' archive at its top.
set(vulkan ${SOURCES}/vulkan-headers)
if(EXISTS ${vulkan}/usr)
    install(DIRECTORY ${vulkan}/usr/include DESTINATION . FILES_MATCHING PATTERN *.h)
    install(FILES ${vulkan}/usr/share/vulkan/registry/vk.xml DESTINATION share/vulkan/registry)
    install_licence(vulkan-headers usr/share/doc/libvulkan-dev/copyright)
else()
    install(DIRECTORY ${vulkan}/include DESTINATION . FILES_MATCHING PATTERN *.h)
    install(FILES ${vulkan}/registry/vk.xml DESTINATION share/vulkan/registry)
    install_licence(vulkan-headers LICENSE.md)
endif()

install(DIRECTORY ${SOURCES}/spirv-headers/include/spirv/unified1 DESTINATION include/spirv)
install_licence(spirv-headers LICENSE)

# Preheat uses SPIRV-Cross for reflection only. The C header tells the version.
plain_library(
    spirv-cross-core spirv-cross
    SOURCES spirv_cfg.cpp spirv_cross.cpp spirv_cross_parsed_ir.cpp spirv_parser.cpp
    HEADERS spirv.hpp spirv_cfg.hpp spirv_common.hpp spirv_cross.hpp spirv_cross_c.h spirv_cross_containers.hpp
            spirv_cross_error_handling.hpp spirv_cross_parsed_ir.hpp spirv_parser.hpp
)
set_target_properties(spirv-cross-core PROPERTIES UNITY_BUILD ON)
describe_package(spirv_cross_core 1.4.304 spirv-cross-core spirv-cross-core)
install_licence(spirv-cross LICENSE)

include(glslang.cmake)
include(spirv_tools.cmake)
include(vkd3d.cmake)
include(tools.cmake)
