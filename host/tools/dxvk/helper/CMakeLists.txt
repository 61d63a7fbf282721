set(folder libexec/preheat)

add_executable(dxvk_helper helper.c)
target_link_libraries(dxvk_helper PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(
    dxvk_helper
    PROPERTIES OUTPUT_NAME dxvk-helper RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder} INSTALL_RPATH ""
)
add_dependencies(host_dxvk dxvk_helper)
install(TARGETS dxvk_helper DESTINATION ${folder})

find_program(PREHEAT_MINGW_CC NAMES x86_64-w64-mingw32-gcc-posix x86_64-w64-mingw32-gcc)
if(NOT PREHEAT_MINGW_CC)
    message(STATUS "MinGW-w64's C compiler was not found, so DXVK can be used only in its native build")
    return()
endif()
set(for_wine ${PROJECT_BINARY_DIR}/${folder}/dxvk-helper.exe)
add_custom_command(
    OUTPUT ${for_wine}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${PROJECT_BINARY_DIR}/${folder}
    COMMAND ${PREHEAT_MINGW_CC} -std=c99 -O2 -Wall -Wextra -s -mwindows -Wl,--no-insert-timestamp
            ${CMAKE_CURRENT_SOURCE_DIR}/helper.c -o ${for_wine}
    DEPENDS helper.c
    VERBATIM
)
add_custom_target(dxvk_helper_for_wine DEPENDS ${for_wine})
add_dependencies(host_dxvk dxvk_helper_for_wine)
install(FILES ${for_wine} DESTINATION ${folder})
