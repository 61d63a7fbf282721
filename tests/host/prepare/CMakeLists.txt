preheat_test(crash_guard SOURCES crash_guard_test.cpp LIBRARIES host_prepare NEEDS cache_sqlite)
