add_library(host_report INTERFACE)
