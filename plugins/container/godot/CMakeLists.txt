if(NOT TARGET container_shared)
    add_subdirectory(../shared shared)
endif()
preheat_find_static(zstd libzstd)

preheat_shipped_plugin(container_godot embedded_pack.cpp pack.cpp plugin.cpp shader_cache.cpp variant.cpp)
target_link_libraries(container_godot PRIVATE container_shared static::zstd)
