find_package(glm REQUIRED)
find_path(stb_INCLUDE_DIR stb/stb_image_write.h REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)

# `write` needs the shaders wherever the program is installed, so they are compiled in as text.
file(GLOB shaders CONFIGURE_DEPENDS shaders/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${shaders})
set(shader_entries)
foreach(shader IN LISTS shaders)
    cmake_path(GET shader FILENAME name)
    file(READ ${shader} text)
    string(APPEND shader_entries "{\"${name}\", R\"glsl(${text})glsl\"},\n")
endforeach()
configure_file(shader_files.cpp.in shader_files.cpp @ONLY)

add_executable(
    preheat-demo
    archive.cpp
    assets.cpp
    binder.cpp
    capture.cpp
    command_buffer.cpp
    console_content.cpp
    console_source.cpp
    console_state.cpp
    files.cpp
    garden.cpp
    gpu.cpp
    layouts.cpp
    loader.cpp
    main.cpp
    material_source.cpp
    meshes.cpp
    pipeline_state.cpp
    plain_pipelines.cpp
    play.cpp
    precompile.cpp
    preheat_pipelines.cpp
    renderer.cpp
    storage.cpp
    swapchain.cpp
    window.cpp
    write.cpp
    ${CMAKE_CURRENT_BINARY_DIR}/shader_files.cpp
)
target_include_directories(preheat-demo PRIVATE .)
target_include_directories(preheat-demo SYSTEM PRIVATE ${stb_INCLUDE_DIR})
target_link_libraries(
    preheat-demo
    PRIVATE preheat Preheat::sdk Vulkan::Vulkan Boost::json CLI11::CLI11 shipped_libarchive OpenSSL::Crypto glm::glm
            Threads::Threads console_linked_in
)
if(glfw3_FOUND AND imgui_FOUND)
    # The overlay's shaders are no part of the game's files, and must work without Preheat.
    foreach(shader painter.vert painter.frag)
        add_custom_command(
            OUTPUT ${shader}.inc
            COMMAND Vulkan::glslangValidator --quiet -V -x -o ${shader}.inc ${CMAKE_CURRENT_SOURCE_DIR}/overlay/${shader}
            DEPENDS overlay/${shader}
        )
        target_sources(preheat-demo PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${shader}.inc)
    endforeach()
    set_source_files_properties(overlay/painter.cpp PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
    set_source_files_properties(window.cpp PROPERTIES COMPILE_DEFINITIONS DEMO_HAS_WINDOW)
    target_sources(preheat-demo PRIVATE overlay/graph.cpp overlay/menu.cpp overlay/overlay.cpp overlay/painter.cpp)
    target_link_libraries(preheat-demo PRIVATE PkgConfig::imgui glfw)
endif()
install(TARGETS preheat-demo DESTINATION bin)
