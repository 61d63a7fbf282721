preheat_shipped_plugin(scheduler_most most.cpp)
