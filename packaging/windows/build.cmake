# What a build for Windows needs beyond one for Linux.
if(NOT MINGW)
    message(FATAL_ERROR "On Windows, Preheat builds with MinGW-w64 only. See docs/windows.md.")
endif()
enable_language(RC)

add_compile_definitions(_WIN32_WINNT=0x0A00 NOMINMAX WIN32_LEAN_AND_MEAN LIBARCHIVE_STATIC)
find_path(SPIRV_HEADERS spirv/unified1/spirv.h REQUIRED)
include_directories(SYSTEM ${SPIRV_HEADERS})
# No file needs a DLL but Windows' own, so none can meet a game's copy of one. The stack is as large as on Linux.
add_link_options(-static -Wl,--stack,8388608)

# The programs take arguments and file names as UTF-8. A DLL cannot ask for that, so those use UTF-16 calls.
function(preheat_add_manifest program)
    set(folder ${PROJECT_SOURCE_DIR}/host/platform/windows)
    target_sources(${program} PRIVATE ${folder}/program.rc)
    set_source_files_properties(
        ${folder}/program.rc TARGET_DIRECTORY ${program}
        PROPERTIES INCLUDE_DIRECTORIES ${folder} OBJECT_DEPENDS ${folder}/program.manifest
    )
endfunction()
cmake_language(DEFER CALL preheat_add_manifest preheat_command)
cmake_language(DEFER CALL preheat_add_manifest preheat-demo)
