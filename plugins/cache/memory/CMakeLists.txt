preheat_shipped_plugin(cache_memory memory.cpp)
