add_library(kill_at_call MODULE kill_at_call.c)
target_link_libraries(kill_at_call PRIVATE ${CMAKE_DL_LIBS})
