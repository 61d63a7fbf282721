add_library(host_frame INTERFACE)
