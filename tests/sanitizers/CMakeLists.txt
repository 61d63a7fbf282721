# Every test runs under the sanitizers, but these.
set(left_out
    abi        # It compares the ABI and the libraries of a release.
    packages   # It builds plain programs against an install of a release.
    ready_path # It replaces malloc and forbids system calls, and a sanitizer needs both.
    ended_threads # It ends threads from a signal handler, which leaks their memory on purpose.
    # Mesa's DRM shim uses freed memory as a process exits, and RADV's threads are not instrumented.
    devices
    radv
    ray_tracing_radv
)
# Both sanitizers can hang in a forked copy of a game. ThreadSanitizer waits for the parent's threads, which lavapipe
# joins at exit. AddressSanitizer waits for its allocator's lock if another thread held it at the fork.
set(layered_filter !layer/a_game_may_fork)
foreach(folder abi bench)
    set_property(DIRECTORY ../${folder} PROPERTY EXCLUDE_FROM_ALL ON)
endforeach()

# A sanitizer's runtime must be in a program from its start, so the system's games are started through scripts that
# preload it. It looks for the C++ library only once.
add_library(sanitizer_preload MODULE $<TARGET_OBJECTS:sanitizer_setup>)
execute_process(
    COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=lib${PREHEAT_SANITIZER}.so OUTPUT_VARIABLE runtime
    OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY
)
function(start_with program variables)
    file(
        GENERATE OUTPUT games/${program} CONTENT "#!/bin/sh\n${variables} exec /usr/bin/${program} \"$@\"\n"
        FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE
    )
endfunction()
foreach(game glmark2 vkcube vkd3d-gears)
    start_with(${game} "LD_PRELOAD='$<TARGET_FILE:sanitizer_preload> ${runtime} libstdc++.so.6'")
endforeach()
# On Zink it would load the test layer too.
start_with(Xvfb VK_INSTANCE_LAYERS=)

# These stand in front of the runtime, also in programs that have none.
foreach(shim jumping_clock kill_at_call)
    target_compile_options(${shim} PRIVATE -fno-sanitize=all)
    target_link_options(${shim} PRIVATE -fno-sanitize=all)
endforeach()

# Many tests capture what a program prints, or expect it to fail. So reports go to files, which these two look after.
add_test(NAME forget_reports COMMAND sh -c [[rm -rf "$0" && mkdir -m 777 "$0"]] ${sanitizer_reports})
set(show_reports [[find "$0" -type f -print -exec cat {} + | grep '']])
add_test(NAME no_reports COMMAND sh -c "test -d \"$0\" && ! ${show_reports}" ${sanitizer_reports})
set_tests_properties(forget_reports PROPERTIES FIXTURES_SETUP reports)
set_tests_properties(no_reports PROPERTIES FIXTURES_CLEANUP reports)

# Only ctest itself can give properties to the tests of other folders.
get_directory_property(folders DIRECTORY .. SUBDIRECTORIES)
set(tests)
foreach(folder IN LISTS folders)
    get_directory_property(names DIRECTORY ${folder} TESTS)
    list(APPEND tests ${names})
endforeach()
list(REMOVE_ITEM tests forget_reports no_reports)
file(CONFIGURE OUTPUT properties.cmake CONTENT [[
set_tests_properties(@tests@ PROPERTIES FIXTURES_REQUIRED reports)
set_tests_properties(@left_out@ PROPERTIES DISABLED ON)
set_tests_properties(layered PROPERTIES ENVIRONMENT BOOST_TEST_RUN_FILTERS=@layered_filter@)
set_tests_properties(limits PROPERTIES ENVIRONMENT_MODIFICATION SANITIZER=set:@PREHEAT_SANITIZER@)
set_tests_properties(
    real_games PROPERTIES ENVIRONMENT_MODIFICATION "PATH=path_list_prepend:@CMAKE_CURRENT_BINARY_DIR@/games"
)
]] @ONLY)
set_directory_properties(PROPERTIES TEST_INCLUDE_FILES ${CMAKE_CURRENT_BINARY_DIR}/properties.cmake)
