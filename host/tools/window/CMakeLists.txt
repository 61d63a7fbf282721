preheat_host_folder(SOURCES window_process.cpp USES launcher)
set(view ${CMAKE_CURRENT_BINARY_DIR}/view)
add_subdirectory(program)
