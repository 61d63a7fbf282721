preheat_host_folder(
    SOURCES build.cpp expansion.cpp input_hashes.cpp logs.cpp output_guards.cpp plan.cpp recipe.cpp
            section.cpp step_cache.cpp step_order.cpp step_runner.cpp tool_download.cpp tool_set.cpp tree.cpp
    USES download files store threads
)
