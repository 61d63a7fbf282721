# Benchmarks are built, so that they stay in step with the code, but are no tests: run.py runs them.
add_executable(bench_bare_loop bare_loop.cpp)
target_link_libraries(bench_bare_loop PRIVATE host_game)
