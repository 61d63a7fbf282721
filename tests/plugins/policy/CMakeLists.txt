preheat_test(
    policies
    SOURCES policies_test.cpp
    LIBRARIES host_plugins
    NEEDS scheduler_all scheduler_later scheduler_most draw_policy_skip draw_policy_wait draw_policy_wait_briefly
)
