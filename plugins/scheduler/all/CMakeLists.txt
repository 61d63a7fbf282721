preheat_shipped_plugin(scheduler_all all.cpp)
