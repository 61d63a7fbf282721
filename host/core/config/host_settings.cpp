#include "host/core/config/host_settings.hpp"

#include "host/core/base/format.hpp"
#include "host/core/base/program.hpp"

#include <boost/pfr/core.hpp>

namespace preheat::config {
namespace {

std::vector<Setting> stage_switches() {
    std::vector<Setting> switches;
    for (preheat_stage_kind stage = PREHEAT_STAGE_VERTEX; stage <= PREHEAT_STAGE_MESH; ++stage) {
        switches.push_back({.name = format("stages.{}", stage_name(stage)),
                            .type = Type::boolean,
                            .fallback = "true",
                            .label = format("Cache {} stages", stage_name(stage)),
                            .help = format("Set to false to translate {} shaders at every use, without the cache.",
                                           stage_name(stage))});
    }
    return switches;
}

} // namespace

std::vector<Setting> HostSettings::all() const {
    std::vector<Setting> settings;
    boost::pfr::for_each_field(*this, [&]<class Field>(const Field& field) {
        if constexpr (std::is_same_v<Field, Setting>) {
            settings.push_back(field);
        } else {
            settings.insert(settings.end(), field.begin(), field.end());
        }
    });
    return settings;
}

const HostSettings& host_settings() {
    // Never destroyed: a thread that was stuck as the game exited may still read them.
    static const HostSettings& settings = *new HostSettings{
        .enabled = {.name = "preheat.enabled",
                    .type = Type::boolean,
                    .fallback = "true",
                    .label = "Preheat",
                    .help = "Set to false to use no cache and no pipeline libraries. Each shader is then translated, "
                            "and each pipeline compiled, when the game asks for it."},
        .titles = {.name = "preheat.titles",
                   .type = Type::list,
                   .label = "An emulator's titles",
                   .help = "Under the layer, the arguments that name the title which an emulator runs, with * for the "
                           "title. Example: *.iso, */eboot.bin, --exec *. Each title is then a game of its own, named "
                           "EMULATOR@TITLE. Set it in the emulator's section."},
        .scheduler = {.name = "shaders.compile",
                      .fallback = "most",
                      .applies_at_once = true,
                      .label = "Compile shaders",
                      .help = "The scheduler plugin, which decides how much is compiled before play. The rest is "
                              "compiled in the background."},
        .draw_policy = {.name = "shaders.when_not_ready",
                        .applies_at_once = true,
                        .label = "When a shader is not ready",
                        .help = "The draw policy plugin, which decides whether a draw waits or is skipped if its "
                                "pipeline is not ready. If empty, the scheduler chooses; but under the layer, empty "
                                "means wait, because online games may not allow draws to be skipped."},
        .dispatch_wait_ms = {.name = "shaders.dispatch_wait_ms",
                             .type = Type::integer,
                             .fallback = "50",
                             .max = 10000,
                             .applies_at_once = true,
                             .label = "Wait for compute shaders",
                             .help = "How long a compute dispatch waits for its pipeline, in milliseconds. Applies "
                                     "only to games that embed Preheat."},
        .lists = {.name = "shaders.lists",
                  .type = Type::paths,
                  .label = "Pipeline lists",
                  .help = "Pipeline lists from `preheat cache export`. They are imported before precompiling starts."},
        .cache_backend = {.name = "cache.backend",
                          .fallback = "sqlite",
                          .label = "Cache",
                          .help = "The cache plugin that stores translated shaders and pipeline cache data."},
        .cache_shared =
            {.name = "cache.shared",
             .label = "Shared cache",
             .help = "A second cache plugin, such as redis, that shares translated shaders and the results of recipe "
                     "steps with other machines. It is asked when the local cache misses. Empty means none."},
        .cache_dir = {.name = "cache.dir",
                      .type = Type::path,
                      .label = "Cache folder",
                      .help = "The folder for all games' caches and recordings. If empty, caches are in "
                              "$XDG_CACHE_HOME/preheat and recordings are in $XDG_DATA_HOME/preheat/recordings."},
        .cache_limit_mib = {.name = "cache.limit_mib",
                            .type = Type::integer,
                            .fallback = "8192",
                            .max = 1 << 24,
                            .label = "Cache size limit",
                            .help = "The size limit of each game's cache, in MiB. A larger cache is pruned after "
                                    "precompiling, and in the background when the game starts. 0 means no limit."},
        .plugin_folders = {.name = "plugins.folders",
                           .type = Type::paths,
                           .label = "Plugin folders",
                           .help =
                               "Folders that are searched for plugins before the installation's own plugin folder."},
        .plugin_set = {.name = "plugins.set",
                       .label = "Plugin set",
                       .help = "The name of the installed set whose plugins and settings are used. Empty means none."},
        .sets_dir = {.name = "plugins.sets_dir",
                     .type = Type::path,
                     .label = "Folder of sets",
                     .help = "The folder into which sets are installed. Empty means $XDG_DATA_HOME/preheat/sets."},
        .log_level = {.name = "log.level",
                      .type = Type::choice,
                      .fallback = "warning",
                      .choices = {"debug", "info", "warning", "error", "off"},
                      .label = "Log level",
                      .help = "The lowest severity that is logged."},
        .log_file = {.name = "log.file",
                     .type = Type::path,
                     .label = "Log file",
                     .help = "A file to which the log is also written. It is rotated at 4 MiB. It must be a regular "
                             "file that is new, empty or an earlier log of Preheat's."},
        .include_folders = {.name = "translate.include_folders",
                            .type = Type::list,
                            .label = "Include folders",
                            .help = "Folders that are searched for an included file that is not in the shader's own "
                                    "folder. A relative path starts at the shader's folder, also inside an archive."},
        .answers = {.name = "translate.answers",
                    .type = Type::list,
                    .label = "Default answers",
                    .help = "The answers that a translator's questions get during precompiling, instead of its "
                            "defaults. Example: macro FOG = 1, texture_type 1 32 = cube. A question without an answer "
                            "means that the thing does not exist."},
        .learn = {.name = "translate.learn",
                  .type = Type::boolean,
                  .fallback = "true",
                  .label = "Store new translations",
                  .help = "Whether shaders that had to be translated during play are stored in the cache."},
        .max_learned = {.name = "translate.max_learned",
                        .type = Type::integer,
                        .fallback = "1000",
                        .min = 1,
                        .max = 1000000,
                        .label = "Stored translations per shader",
                        .help = "The maximum number of translations of one shader that are stored during play."},
        .verify_percent = {.name = "translate.verify_percent",
                           .type = Type::integer,
                           .fallback = "0",
                           .max = 100,
                           .label = "Verify cached translations",
                           .help = "The percentage of cache hits that are translated again and compared with the "
                                   "cached result. If they differ, that is logged and the new result is used."},
        .stage_memory_mib = {.name = "translate.memory_mib",
                             .type = Type::integer,
                             .fallback = "256",
                             .max = 1 << 20,
                             .label = "Memory for translations",
                             .help = "The memory for keeping recently used translations decompressed, in MiB."},
        .open_questions =
            {.name = "variants.open_questions",
             .type = Type::integer,
             .fallback = "6",
             .max = 12,
             .label = "Open questions",
             .help =
                 "An open question is a yes-or-no option of a shader, such as a macro in open_macros. If a shader has "
                 "at most this many, every combination is precompiled. If it has more, only the defaults, each option "
                 "flipped on its own, and all options flipped are precompiled. 0 precompiles only the defaults."},
        .built_variants =
            {.name = "variants.build",
             .type = Type::choice,
             .fallback = "all",
             .choices = {"all", "compute", "base"},
             .label = "Variants to compile",
             .help = "Which of the translated variants the driver also compiles: all of them, all variants of compute "
                     "shaders but only the base variant of others, or only each shader's base variant."},
        .jobs = {.name = "precompile.jobs",
                 .type = Type::integer,
                 .fallback = "0",
                 .max = 256,
                 .label = "Jobs",
                 .help = "How many shaders or pipelines are precompiled in parallel. 0 means one for each core."},
        .memory_mib = {.name = "precompile.memory_mib",
                       .type = Type::integer,
                       .fallback = "0",
                       .max = 1 << 24,
                       .label = "Memory limit",
                       .help = "The memory limit of a worker process, in MiB. A worker that exceeds it is restarted "
                               "with fewer parallel jobs. 0 means half of the memory that is available at the start."},
        .time_limit_s =
            {.name = "precompile.time_limit_s",
             .type = Type::integer,
             .fallback = "600",
             .min = 1,
             .max = 86400,
             .label = "Time limit",
             .help = "The preheat command gives up on a shader, a pipeline or a catalog after this many seconds."},
        .libraries =
            {.name = "vulkan.libraries",
             .type = Type::boolean,
             .fallback = "true",
             .label = "Pipeline libraries",
             .help = "Whether to compile shader stages separately with VK_EXT_graphics_pipeline_library and link them "
                     "on first use, if the driver supports fast linking. Otherwise monolithic pipelines are created."},
        .optimised_link = {.name = "vulkan.optimised_link",
                           .type = Type::boolean,
                           .fallback = "true",
                           .label = "Optimised link",
                           .help = "Whether to compile an optimised version of each fast-linked pipeline in the "
                                   "background. It is used the next time the game runs."},
        .parallel_compile = {.name = "vulkan.parallel_compile",
                             .type = Type::boolean,
                             .fallback = "true",
                             .label = "Compile in parallel",
                             .help = "Whether the layer may return from a pipeline's creation at once, compile it on "
                                     "another thread, and wait when the game first binds it."},
        .shared_sets = {.name = "vulkan.shared_sets",
                        .type = Type::integer,
                        .fallback = "1",
                        .max = 32,
                        .label = "Shared descriptor sets",
                        .help = "In the pipeline layouts that Preheat derives from shaders, this many descriptor sets, "
                                "starting at set 0, are visible to all graphics stages. Each later set is visible only "
                                "to the stage that declares it."},
        .own_layouts = {.name = "vulkan.own_layouts",
                        .type = Type::boolean,
                        .fallback = "false",
                        .label = "The game has its own layouts",
                        .help = "Whether a game that embeds Preheat makes its own pipeline layouts. Stages are then "
                                "precompiled with guesses at those layouts, and not with Preheat's."},
        .render_passes = {.name = "vulkan.render_passes",
                          .type = Type::boolean,
                          .fallback = "false",
                          .label = "The game uses render passes",
                          .help = "Whether a game that embeds Preheat draws in render pass objects. Stages are then "
                                  "precompiled for those, and not for dynamic rendering."},
        .preload_mib = {.name = "vulkan.preload_mib",
                        .type = Type::integer,
                        .fallback = "256",
                        .max = 1 << 20,
                        .label = "Memory for preloading",
                        .help = "The approximate memory limit, in MiB, for libraries and pipelines that are created "
                                "before the game asks for them. With 0, each is created on first use."},
        .close_wait_s = {.name = "vulkan.close_wait_s",
                         .type = Type::integer,
                         .fallback = "20",
                         .min = 1,
                         .max = 20,
                         .label = "Wait when closing",
                         .help = "How many seconds a game that is shutting down waits for worker threads that are "
                                 "still inside the driver."},
        .max_predictions = {.name = "predict.limit",
                            .type = Type::integer,
                            .fallback = "5000",
                            .max = 1000000,
                            .label = "Predictions",
                            .help = "For a game under the layer, the maximum number of guesses that are compiled for "
                                    "shader modules that it has not used yet. The same maximum applies to the "
                                    "libraries of its recorded pipelines. 0 turns predictions off."},
        .guesses_for_a_module =
            {.name = "predict.per_module",
             .type = Type::integer,
             .fallback = "4",
             .min = 1,
             .max = 64,
             .label = "Guesses per shader",
             .help =
                 "The maximum number of recorded layouts and states that are tried for one predicted shader module."},
        .start_wait_s = {.name = "run.start_wait_s",
                         .type = Type::integer,
                         .fallback = "10",
                         .max = 86400,
                         .label = "Wait before a game",
                         .help = "The longest time, in seconds, that `preheat run` precompiles before it starts the "
                                 "game. Unless you set this, it is 120 while the window before play is on screen, and "
                                 "there is no limit at a terminal, where a key ends the wait."},
        .finds_files = {.name = "run.find_files",
                        .type = Type::boolean,
                        .fallback = "true",
                        .label = "Find the game's files",
                        .help =
                            "Whether `preheat run` looks for shaders in the game's own folder, if you have named no "
                            "files for the game."},
        .idle_only = {.name = "run.idle_only",
                      .type = Type::boolean,
                      .fallback = "true",
                      .label = "Compile only in idle time",
                      .help =
                          "Whether `preheat run` compiles during play only on cores that nothing else wants. Without "
                          "this it compiles at low priority, and takes some time from a game that uses every core."},
        .overlay = {.name = "overlay.show",
                    .type = Type::choice,
                    .fallback = "off",
                    .choices = {"off", "counter", "graph"},
                    .applies_at_once = true,
                    .label = "Overlay",
                    .help = "What the layer draws over the game. The counter shows how many percent of the shaders are "
                            "compiled, while work remains. The graph adds each frame's wait for shaders, and the "
                            "policies in force."},
        .deployer = {.name = "deploy.with",
                     .fallback = "directory",
                     .label = "Deployer",
                     .help = "The deployer plugin that writes a recipe's products into a game's folder."},
        .backup_dir = {.name = "deploy.backup_dir",
                       .type = Type::path,
                       .label = "Backup folder",
                       .help = "The folder in which a game's INI is backed up before each edit. Empty means "
                               "$XDG_STATE_HOME/preheat/backups."},
        .stages = stage_switches(),
    };
    return settings;
}

} // namespace preheat::config
