# Each system has its own folder, with a file of each of these names.
set(for_the_system channel.cpp child_process.cpp file_changes.cpp file_watch.cpp files.cpp foreground_process.cpp
                   layer_files.cpp machine.cpp paths.cpp robust_mutex.cpp secrets.cpp shared_library.cpp system.cpp
                   mapped_files.cpp system_text.cpp terminal.cpp this_process.cpp work_thread.cpp)
list(TRANSFORM for_the_system PREPEND ${PREHEAT_SYSTEM}/)
preheat_host_folder(SOURCES channel.cpp child_process.cpp file_changes.cpp files.cpp paths.cpp ${for_the_system} USES base)
# One thread at a time uses a channel, and ThreadSanitizer does not support fences.
set_source_files_properties(channel.cpp PROPERTIES COMPILE_DEFINITIONS BOOST_ASIO_DISABLE_FENCED_BLOCK)

if(WIN32)
    target_sources(host_platform PRIVATE windows/process.cpp)
    target_link_libraries(host_platform PRIVATE ole32 shell32 uuid ws2_32)
else()
    target_sources(host_platform PRIVATE linux/forced_unwind.cpp linux/stop_mirror.cpp)
    target_link_libraries(host_platform PRIVATE ${CMAKE_DL_LIBS})
endif()
