preheat_host_folder(SOURCES backend.cpp envelope.cpp lru_order.cpp shared.cpp store.cpp USES plugins)
preheat_find_static(zstd libzstd)
target_link_libraries(host_store PRIVATE static::zstd)
