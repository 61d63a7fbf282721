# The Vulkan and SPIR-V headers, the shader libraries and libcurl. They are taken from PREHEAT_LIBRARIES, which
# packaging/libraries/install fills, and otherwise from the system. Versions that are too old are refused.
include(${CMAKE_CURRENT_LIST_DIR}/libraries_folder.cmake)
set(PREHEAT_HAS_OWN_LIBRARIES OFF)
if(PREHEAT_LIBRARIES AND IS_DIRECTORY "${PREHEAT_LIBRARIES}/include")
    set(PREHEAT_HAS_OWN_LIBRARIES ON)
    list(PREPEND CMAKE_PREFIX_PATH ${PREHEAT_LIBRARIES})
endif()
# An earlier run may have found these in another place.
if(EXISTS ${PROJECT_BINARY_DIR}/CMakeCache.txt AND NOT "${CMAKE_PREFIX_PATH}" STREQUAL "${PREHEAT_SEARCHED_PREFIXES}")
    foreach(found Vulkan_INCLUDE_DIR VULKAN_REGISTRY SPIRV_HEADERS SPIRV_GRAMMAR SPIRV-Tools_DIR SPIRV-Tools-opt_DIR
                  SPIRV-Tools-link_DIR glslang_DIR spirv_cross_core_DIR vkd3d-shader_ARCHIVE
                  __pkg_config_checked_vkd3d-shader __pkg_config_checked_libcurl)
        unset(${found} CACHE)
    endforeach()
endif()
set(PREHEAT_SEARCHED_PREFIXES "${CMAKE_PREFIX_PATH}" CACHE INTERNAL "")

set(too_old "")
function(preheat_require name found lowest)
    if(NOT found)
        set(too_old "${too_old}  ${name}: not found, and ${lowest} or newer is needed\n" PARENT_SCOPE)
    elseif(found VERSION_LESS lowest)
        set(too_old "${too_old}  ${name}: ${found} was found, and ${lowest} or newer is needed\n" PARENT_SCOPE)
    endif()
endfunction()

# As pkg_check_modules, but asks pkg-config again at each run.
function(preheat_check_module name module)
    unset(__pkg_config_checked_${name} CACHE)
    pkg_check_modules(${name} QUIET ${module})
endfunction()

find_package(Vulkan QUIET)
preheat_require("Vulkan headers" "${Vulkan_VERSION}" 1.4.341)

find_file(VULKAN_REGISTRY vk.xml HINTS ${Vulkan_INCLUDE_DIR}/../share/vulkan/registry NO_CMAKE_FIND_ROOT_PATH)
set(registry_version "")
if(VULKAN_REGISTRY)
    # The first of each is Vulkan's, and the second Vulkan SC's.
    file(STRINGS ${VULKAN_REGISTRY} lines REGEX "<name>VK_HEADER_VERSION(_COMPLETE)?</name>")
    string(REGEX MATCH "VK_HEADER_VERSION</name> *([0-9]+)" patch "${lines}")
    set(patch ${CMAKE_MATCH_1})
    string(REGEX MATCH "\\(0, *([0-9]+), *([0-9]+), *VK_HEADER_VERSION" registry_version "${lines}")
    set(registry_version ${CMAKE_MATCH_1}.${CMAKE_MATCH_2}.${patch})
endif()
preheat_require("Vulkan registry (vk.xml)" "${registry_version}" 1.4.341)

# Its CMake package has no version.
preheat_check_module(spirv_tools SPIRV-Tools)
preheat_require(SPIRV-Tools "${spirv_tools_VERSION}" 2025.1)
find_package(SPIRV-Tools CONFIG QUIET)
find_package(SPIRV-Tools-opt CONFIG QUIET)
# Debian's glslang package needs this one found first.
find_package(SPIRV-Tools-link CONFIG QUIET)

find_package(glslang CONFIG QUIET)
preheat_require(glslang "${glslang_VERSION}" 15.1)

# SPIRV-Cross tells only the version of its C API.
find_package(spirv_cross_core CONFIG QUIET)
set(spirv_cross_version "")
if(spirv_cross_core_FOUND)
    get_target_property(folders spirv-cross-core INTERFACE_INCLUDE_DIRECTORIES)
    find_file(spirv_cross_header spirv_cross_c.h PATHS ${folders} NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH NO_CACHE)
    if(spirv_cross_header)
        file(STRINGS ${spirv_cross_header} lines REGEX "^#define SPVC_C_API_VERSION_(MAJOR|MINOR) ")
        string(REGEX MATCHALL "[0-9]+" spirv_cross_version "${lines}")
        list(JOIN spirv_cross_version . spirv_cross_version)
    endif()
endif()
preheat_require("SPIRV-Cross' C API (0.64 is that of SPIRV-Cross 1.4.304)" "${spirv_cross_version}" 0.64)

preheat_check_module(curl libcurl)
preheat_require(libcurl "${curl_VERSION}" 7.87)

preheat_check_module(vkd3d libvkd3d-shader)
if(vkd3d_FOUND)
    preheat_require("vkd3d-shader (without any, the dxbc translator is left out)" "${vkd3d_VERSION}" 1.14)
endif()

if(too_old)
    message(FATAL_ERROR "Preheat needs newer libraries:\n${too_old}"
                        "Run packaging/libraries/install, which builds them into your cache folder, and configure again. "
                        "Or install newer ones, and name their folder in CMAKE_PREFIX_PATH.")
endif()

find_path(SPIRV_HEADERS spirv/unified1/spirv.h REQUIRED)
find_file(SPIRV_GRAMMAR spirv.core.grammar.json HINTS ${SPIRV_HEADERS}/spirv/unified1 NO_CMAKE_FIND_ROOT_PATH REQUIRED)
# For every target, so that none takes an older header from the system.
include_directories(SYSTEM ${Vulkan_INCLUDE_DIR} ${SPIRV_HEADERS})
