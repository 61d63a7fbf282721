preheat_test(crash_guard SOURCES crash_guard_test.cpp LIBRARIES host_precompile NEEDS cache_sqlite)
preheat_test(scheduled_queue SOURCES scheduled_queue_test.cpp LIBRARIES host_precompile NEEDS scheduler_most)
preheat_test(lists SOURCES lists_test.cpp LIBRARIES host_runtime NEEDS cache_sqlite)
