preheat_host_folder(
    SOURCES checkpoint.cpp found_modules.cpp last_percent.cpp listing_cache.cpp pipeline_jobs.cpp played_pipelines.cpp
            played_stages.cpp precompile_all.cpp precompiler.cpp program_reader.cpp scheduled_queue.cpp shader_jobs.cpp
            work_list.cpp
            executors/crash_guard.cpp executors/executor.cpp executors/guarded_executor.cpp executors/worker.cpp
            executors/driver_requests.cpp executors/worker_connection.cpp executors/worker_pool.cpp
            executors/worker_processes.cpp executors/worker_requests.cpp
            predict/derived_guesses.cpp predict/pipeline_hints.cpp predict/predictions.cpp predict/stage_pairs.cpp
            usage/history.cpp usage/inputs.cpp usage/inputs_writer.cpp usage/list_format.cpp usage/list_kinds.cpp
            usage/list_merger.cpp usage/listed_configurations.cpp usage/listed_data.cpp usage/listed_inputs.cpp
            usage/lists.cpp usage/missed_data.cpp usage/payoff.cpp usage/recordings.cpp usage/selection.cpp
    USES scan threads translate vulkan
)
set_source_files_properties(
    executors/driver_requests.cpp PROPERTIES COMPILE_DEFINITIONS PREHEAT_VERSION="${PROJECT_VERSION}"
)
preheat_find_static(zstd libzstd)
target_link_libraries(host_precompile PRIVATE static::zstd)
