# Included before any target when PREHEAT_SANITIZER is set, as the presets asan and tsan do.
set(sanitizer_reports ${PROJECT_BINARY_DIR}/tests/reports)

add_library(sanitizer_setup OBJECT ${CMAKE_CURRENT_LIST_DIR}/setup.cpp)
target_compile_options(sanitizer_setup PRIVATE -fno-sanitize=all -fno-exceptions)
target_compile_definitions(
    sanitizer_setup PRIVATE REPORTS="${sanitizer_reports}" SUPPRESSIONS="${CMAKE_CURRENT_LIST_DIR}"
                            $<$<STREQUAL:${PREHEAT_SANITIZER},tsan>:WITH_TSAN>
)
link_libraries("$<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:$<TARGET_OBJECTS:sanitizer_setup>>")
