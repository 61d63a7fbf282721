preheat_test(
    report
    SOURCES report_test.cpp
    LIBRARIES system_support host_frame
    NEEDS preheat_command cache_sqlite
)
