preheat_test(prune SOURCES prune_test.cpp LIBRARIES host_game NEEDS cache_sqlite)
