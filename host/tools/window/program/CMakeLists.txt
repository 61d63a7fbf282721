find_path(stb_INCLUDE_DIR stb/stb_truetype.h REQUIRED)
# Windows always has fonts of its own.
if(NOT WIN32)
    find_file(
        PREHEAT_WINDOW_FONT
        NAMES OpenSans-Semibold.ttf OpenSans-SemiBold.ttf
        PATHS /usr/share/fonts
        PATH_SUFFIXES truetype/open-sans open-sans TTF
    )
endif()
if(NOT glfw3_FOUND OR NOT (WIN32 OR PREHEAT_WINDOW_FONT))
    message(WARNING "GLFW or the font Open Sans was not found, so `preheat run` will have no window before play")
    return()
endif()

set(font_bytes "")
if(NOT WIN32)
    file(READ ${PREHEAT_WINDOW_FONT} font_bytes HEX)
    string(REGEX REPLACE ".." "\\\\x\\0" font_bytes ${font_bytes})
endif()
file(CONFIGURE OUTPUT font.inc CONTENT "\"@font_bytes@\"\n" @ONLY)

set(folder libexec/preheat)
add_executable(preheat_window main.cpp picture.cpp presenter.cpp text.cpp window.cpp)
target_include_directories(preheat_window PRIVATE ${view} ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(preheat_window SYSTEM PRIVATE ${stb_INCLUDE_DIR})
target_link_libraries(preheat_window PRIVATE host_vulkan glfw Vulkan::Vulkan)
set_source_files_properties(text.cpp PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)
set_target_properties(
    preheat_window
    PROPERTIES OUTPUT_NAME window RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder} INSTALL_RPATH ""
)
add_dependencies(host_window preheat_window)
install(TARGETS preheat_window DESTINATION ${folder})
