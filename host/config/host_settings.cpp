#include "host/config/host_settings.hpp"

#include <boost/pfr/core.hpp>

namespace preheat::config {

std::vector<Setting> HostSettings::all() const {
    std::vector<Setting> settings;
    boost::pfr::for_each_field(*this, [&](const Setting& setting) { settings.push_back(setting); });
    return settings;
}

const HostSettings& host_settings() {
    static const HostSettings settings{
        .cache_backend = {.name = "cache.backend",
                          .fallback = "sqlite",
                          .label = "Cache",
                          .help = "The cache plugin that keeps translations and the driver's data."},
        .cache_dir = {.name = "cache.dir",
                      .type = Type::path,
                      .label = "Cache folder",
                      .help = "Holds a folder for each game. Empty means $XDG_CACHE_HOME/preheat."},
        .plugin_folders = {.name = "plugins.folders",
                           .type = Type::paths,
                           .label = "Plugin folders",
                           .help = "Searched for plugins before the install's own folder."},
        .log_level = {.name = "log.level",
                      .type = Type::choice,
                      .fallback = "warning",
                      .choices = {"debug", "info", "warning", "error", "off"},
                      .label = "Log level",
                      .help = "The least weighty kind of line that is logged."},
        .log_file = {.name = "log.file",
                     .type = Type::path,
                     .label = "Log file",
                     .help = "Also gets the log's lines. At 4 MiB it is set aside and begun again."},
        .include_folders = {.name = "translate.include_folders",
                            .type = Type::list,
                            .label = "Include folders",
                            .help = "Searched for an included file that is not beside the program. A relative one "
                                    "starts at the program's folder, also inside an archive."},
        .jobs = {.name = "precompile.jobs",
                 .type = Type::integer,
                 .fallback = "0",
                 .max = 256,
                 .label = "Jobs",
                 .help = "How many items are made at once. 0 means one for each core."},
        .memory_mib = {.name = "precompile.memory_mib",
                       .type = Type::integer,
                       .fallback = "0",
                       .max = 1 << 24,
                       .label = "Memory limit",
                       .help = "A worker process that passes this is replaced, and fewer items are made at once. "
                               "0 means half of the memory that is available at the start."},
        .time_limit_s = {.name = "precompile.time_limit_s",
                         .type = Type::integer,
                         .fallback = "600",
                         .min = 1,
                         .max = 86400,
                         .label = "Time limit",
                         .help = "The command gives up an item that takes longer than this many seconds."},
        .libraries = {.name = "vulkan.libraries",
                      .type = Type::boolean,
                      .fallback = "true",
                      .label = "Pipeline libraries",
                      .help = "Build each stage alone and link at first use, where the driver links fast. "
                              "Otherwise whole pipelines are built."},
        .shared_sets = {.name = "vulkan.shared_sets",
                        .type = Type::integer,
                        .fallback = "1",
                        .max = 32,
                        .label = "Shared descriptor sets",
                        .help = "In Preheat's layouts, this many sets from set 0 are for all graphics stages. "
                                "Each later set is for the stage that declares it."},
        .preload_mib = {.name = "vulkan.preload_mib",
                        .type = Type::integer,
                        .fallback = "256",
                        .max = 1 << 20,
                        .label = "Preload",
                        .help = "About how much memory may go to stored libraries and pipelines that are loaded in "
                                "the background before the game asks for them. 0 loads each at its first use."},
    };
    return settings;
}

} // namespace preheat::config
