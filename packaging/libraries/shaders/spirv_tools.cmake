# SPIRV-Tools: the validator and the optimiser.

# Compiles the target's sources in batches, since most of the time goes into the headers that they share. Many sources
# give the same name to a constant or function of their own, so each goes into the first batch that has none of its names.
function(compile_in_batches target)
    get_target_property(sources ${target} SOURCES)
    get_target_property(folder ${target} SOURCE_DIR)
    list(FILTER sources INCLUDE REGEX "\\.cpp$")
    foreach(source IN LISTS sources)
        cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${folder})
        file(STRINGS ${source} lines REGEX "^[A-Za-z]")
        string(REGEX MATCHALL "[ *&][A-Za-z0-9_]+(\\(| =)" names "${lines}")
        list(TRANSFORM names REPLACE "[ *&(=]" "")
        foreach(batch RANGE 100)
            set(others ${names_${batch}})
            list(REMOVE_ITEM others ${names} "")
            list(LENGTH sources_${batch} size)
            if(size LESS 16 AND "${others}" STREQUAL "${names_${batch}}")
                list(APPEND names_${batch} ${names})
                list(APPEND sources_${batch} ${source})
                set_source_files_properties(${source} TARGET_DIRECTORY ${target} PROPERTIES UNITY_GROUP ${batch})
                break()
            endif()
        endforeach()
    endforeach()
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
endfunction()

set(SPIRV-Headers_SOURCE_DIR ${SOURCES}/spirv-headers)
set(SPIRV_SKIP_EXECUTABLES ON)
set(SPIRV_SKIP_TESTS ON)
set(SPIRV_WERROR OFF)
set(SKIP_SPIRV_TOOLS_INSTALL ON)
add_subdirectory(${SOURCES}/spirv-tools spirv-tools EXCLUDE_FROM_ALL)
compile_in_batches(SPIRV-Tools-static)
compile_in_batches(SPIRV-Tools-opt)
# Its generated table has the same names as that of opcode.cpp.
set_source_files_properties(
    ${SOURCES}/spirv-tools/source/operand.cpp TARGET_DIRECTORY SPIRV-Tools-static PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
)
# The tables are tied to single sources, which the batches hide.
add_dependencies(SPIRV-Tools-static core_tables enum_string_mapping extinst_tables spirv-tools-build-version)
install_library(SPIRV-Tools-static SPIRV-Tools-opt)
install(DIRECTORY ${SOURCES}/spirv-tools/include/spirv-tools DESTINATION include)
describe_package(SPIRV-Tools 2025.1 SPIRV-Tools-static SPIRV-Tools-static)
describe_package(SPIRV-Tools-opt 2025.1 SPIRV-Tools-opt SPIRV-Tools-opt SPIRV-Tools-static)
describe_module(SPIRV-Tools 2025.1 SPIRV-Tools-opt SPIRV-Tools-static)
install_licence(spirv-tools LICENSE)
