# The two programs that the example recipe runs. The tests for Windows compare its products with those of Linux, so both
# need the same versions.
set(tools ${SOURCES}/spirv-tools/tools)
add_executable(optimiser ${tools}/opt/opt.cpp ${tools}/io.cpp ${tools}/util/cli_consumer.cpp)
target_include_directories(
    optimiser PRIVATE ${SOURCES}/spirv-tools ${SOURCES}/spirv-headers/include ${CMAKE_BINARY_DIR}/spirv-tools
)
target_link_libraries(optimiser PRIVATE SPIRV-Tools-opt)
add_dependencies(optimiser glslang-standalone)
foreach(tool glslang-standalone optimiser)
    target_compile_options(${tool} PRIVATE -O0)
    if(WIN32)
        set_property(TARGET ${tool} APPEND PROPERTY LINK_OPTIONS -static)
    endif()
endforeach()
install(PROGRAMS $<TARGET_FILE:glslang-standalone> DESTINATION tools RENAME glslangValidator${CMAKE_EXECUTABLE_SUFFIX})
install(PROGRAMS $<TARGET_FILE:optimiser> DESTINATION tools RENAME spirv-opt${CMAKE_EXECUTABLE_SUFFIX})
