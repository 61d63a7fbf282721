add_library(host_recipe INTERFACE)
