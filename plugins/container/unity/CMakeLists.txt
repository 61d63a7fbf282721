if(NOT TARGET container_shared)
    add_subdirectory(../shared shared)
endif()
find_path(LZ4_INCLUDE_DIR lz4.h REQUIRED)
find_path(LZMA_INCLUDE_DIR lzma.h REQUIRED)
find_library(LZ4_ARCHIVE liblz4.a REQUIRED)
find_library(LZMA_ARCHIVE NAMES liblzma.a libliblzma.a REQUIRED)

preheat_shipped_plugin(
    container_unity
    blocks.cpp
    bundle.cpp
    compression.cpp
    plugin.cpp
    serialized_file.cpp
    shader_object.cpp
    shader_program.cpp
)
target_include_directories(container_unity SYSTEM PRIVATE ${LZ4_INCLUDE_DIR} ${LZMA_INCLUDE_DIR})
target_link_libraries(container_unity PRIVATE container_shared ${LZ4_ARCHIVE} ${LZMA_ARCHIVE})
