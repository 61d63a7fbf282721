preheat_host_folder(
    SOURCES builds.cpp crew.cpp default_answers.cpp listings.cpp precompile.cpp programs.cpp variants.cpp
            worker.cpp worker_link.cpp worker_pool.cpp workshop.cpp
    USES scan translate vulkan
)
