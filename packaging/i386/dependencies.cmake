# The libraries of the 32-bit part. It has the headers that the 64-bit build has, so both know the same of Vulkan.
find_package(Threads REQUIRED)
block(PROPAGATE PREHEAT_LIBRARIES)
    set(CMAKE_SYSTEM_PROCESSOR x86_64)
    include(${CMAKE_CURRENT_LIST_DIR}/../libraries_folder.cmake)
endblock()
cmake_path(GET PREHEAT_LIBRARIES PARENT_PATH libraries_cache)
set(unpacked_packages ${libraries_cache}/linux-i386)
set(spirv_cross ${libraries_cache}/sources/spirv-cross)
foreach(folder ${PREHEAT_LIBRARIES}/include ${unpacked_packages}/usr ${spirv_cross})
    if(NOT IS_DIRECTORY ${folder})
        message(FATAL_ERROR "${folder} is missing. Run packaging/i386/package, which gets it.")
    endif()
endforeach()

include_directories(SYSTEM ${PREHEAT_LIBRARIES}/include ${unpacked_packages}/usr/include)
set(VULKAN_REGISTRY ${PREHEAT_LIBRARIES}/share/vulkan/registry/vk.xml)
set(SPIRV_GRAMMAR ${PREHEAT_LIBRARIES}/include/spirv/unified1/spirv.core.grammar.json)

# Only their headers are used, but their CMake packages refuse a 32-bit build.
foreach(library Boost::headers spdlog::spdlog Vulkan::Headers)
    add_library(${library} INTERFACE IMPORTED)
    target_include_directories(${library} INTERFACE /usr/include)
endforeach()
file(CONFIGURE OUTPUT ${CMAKE_FIND_PACKAGE_REDIRECTS_DIR}/spdlog-config.cmake CONTENT "")

# As in packaging/dependencies.cmake.
function(preheat_find_static name module)
    add_library(static::${name} STATIC IMPORTED)
    set_target_properties(
        static::${name} PROPERTIES IMPORTED_LOCATION ${unpacked_packages}/usr/lib/i386-linux-gnu/lib${name}.a
    )
endfunction()

add_library(
    spirv-cross-core STATIC ${spirv_cross}/spirv_cfg.cpp ${spirv_cross}/spirv_cross.cpp
                            ${spirv_cross}/spirv_cross_parsed_ir.cpp ${spirv_cross}/spirv_parser.cpp
)
target_compile_options(spirv-cross-core PRIVATE -w)
set_target_properties(spirv-cross-core PROPERTIES CXX_STANDARD 17 UNITY_BUILD ON)
