add_library(kill_at_call MODULE preload/kill_at_call.c)
target_link_libraries(kill_at_call PRIVATE ${CMAKE_DL_LIBS})

preheat_test(
    recipe_parts
    SOURCES format_test.cpp publication_test.cpp
    LIBRARIES host_recipe Boost::json shipped_libarchive
)
preheat_test(
    recipe_builds
    SOURCES outputs_test.cpp recipe_fixture.cpp steps_test.cpp
    LIBRARIES system_support host_recipe
    NEEDS preheat_command cache_sqlite translator_glslang translator_faulty kill_at_call
)
