preheat_test(translate SOURCES records_test.cpp LIBRARIES host_translate NEEDS cache_sqlite)
