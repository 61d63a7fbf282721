add_library(host_ship INTERFACE)
