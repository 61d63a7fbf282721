if(NOT TARGET cache_redis)
    return()
endif()

preheat_test(
    redis
    SOURCES plugin_test.cpp shared_test.cpp
    LIBRARIES test_cache_calls host_translate material_variants
    NEEDS cache_redis cache_sqlite translator_glslang
)
preheat_test(
    machines
    SOURCES machines_test.cpp
    LIBRARIES system_support test_cache_calls
    NEEDS preheat_command preheat-demo cache_memory cache_redis cache_sqlite
          translator_glslang translator_spirv test_layer
)
