preheat_host_folder(
    SOURCES channel.cpp child_process.cpp file_changes.cpp file_watch.cpp files.cpp foreground_process.cpp
            machine.cpp paths.cpp process_tree.cpp replace_file.cpp shared_library.cpp terminal.cpp this_process.cpp
            work_thread.cpp
    USES base
)
target_compile_definitions(host_platform PRIVATE BOOST_DLL_USE_STD_FS BOOST_PROCESS_USE_STD_FS)
target_link_libraries(host_platform PRIVATE ${CMAKE_DL_LIBS})
