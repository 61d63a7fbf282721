#include "host/frontends/cli/summary.hpp"

#include "host/core/platform/terminal.hpp"
#include "host/frontends/cli/driver_probe.hpp"
#include "host/frontends/cli/dxvk.hpp"
#include "host/frontends/cli/output.hpp"
#include "host/frontends/cli/progress.hpp"
#include "host/frontends/cli/workers.hpp"
#include "host/precompile/checkpoint.hpp"
#include "host/precompile/last_check_key.hpp"
#include "host/runtime/play_history.hpp"
#include "host/runtime/unrecorded.hpp"
#include "host/tools/launcher/advised_settings.hpp"
#include "host/tools/report/html.hpp"
#include "host/tools/report/sentences.hpp"

#include <list>
#include <utility>

namespace preheat::cli {
namespace {

using precompile::Summary;
using precompile::Tally;
using precompile::Verdict;
using report::count_text;

// "10 compiled, 2 left to compile"
std::string tally_text(const Tally& tally, const char* without_pipeline) {
    std::string text;
    for (const auto& [count, words] :
         {std::pair{tally.ready, "compiled"}, std::pair{tally.left, "left to compile"},
          std::pair{tally.all_failures(), "failed"}, std::pair{tally.unsupported, "not supported by this device"},
          std::pair{tally.needs_pipeline, without_pipeline}}) {
        if (count != 0 && words != nullptr) {
            text += format("{}{} {}", text.empty() ? "" : ", ", count_text(count), words);
        }
    }
    return text;
}

void print_shaders(const Tally& shaders, uint64_t skipped) {
    std::string tally = tally_text(shaders, nullptr);
    if (skipped != 0) {
        tally += format("{}{} skipped", tally.empty() ? "" : ", ", count_text(skipped));
    }
    print_row("Shaders", format("Found {}{}{}.", count_text(shaders.all), tally.empty() ? "" : ": ", tally));
    if (shaders.needs_pipeline != 0) {
        print_row("", format("{} will be compiled with the game's pipelines, as those become known.",
                             tally.empty() ? "They" : "The other " + count_text(shaders.needs_pipeline)));
    }
}

// The driver is asked if the cache has only empty data of it, and with `asks_without_data` also if it has none.
bool has_driver_that_keeps_nothing(runtime::Game& game, precompile::Executor& workers, const Summary& summary,
                                   bool asks_without_data) {
    return summary.device && !summary.stopped &&
           !has_compiled_data(game.store(), *summary.device).value_or(!asks_without_data) &&
           driver_keeps_nothing(workers, *summary.device);
}

std::shared_ptr<const plugins::SelectedPolicies> scheduler_of(const runtime::Setup& setup) {
    auto choice =
        std::make_shared<plugins::SelectedPolicies>(setup.plugin_list().with_current_policies(), setup.config());
    if (choice->scheduler_name().empty()) {
        refuse("--before-play: {}", choice->failures().front());
    }
    return choice;
}

struct DeviceWorkers : precompile::WorkerPool {
    using WorkerPool::WorkerPool;

    vulkan::DeviceProfile open_device() override { return opened.emplace(WorkerPool::open_device()); }

    std::optional<vulkan::DeviceProfile> opened;
};

// Workers for each of the game's device configurations, the most important first.
struct Devices {
    Devices(runtime::Game& game, const Options& options, const runtime::Setup& setup)
        : targets(runtime::targets_of(game.store())) {
        for (const runtime::Target& target : targets) {
            workers.emplace_back(worker_settings(options, setup, target), setup.translators(), setup.log());
            context.push_back(game.context(workers.back(), target));
            skip_translations_for_dxvk(context.back(), target, setup);
        }
    }

    std::vector<runtime::Target> targets;
    std::list<DeviceWorkers> workers;
    std::vector<precompile::Context> context;
};

struct Result {
    Summary summary;
    bool lacks_games_device = false;
    std::optional<launcher::LastCheck> check; // It is set if the summary is exact, and of the whole game.
};

bool lacks_games_device(const Devices& devices, const Summary& summary) {
    const runtime::Target& first = devices.targets.front();
    const auto& played = first.configuration;
    return played && played->choice.unmodified && !played->choice.partial && summary.device &&
           !summary.device->is_games_device && first.listed.empty();
}

size_t missing_roots(store::Store& store) {
    return std::ranges::count_if(runtime::stored_roots(store), [](const std::filesystem::path& root) {
        std::error_code missing;
        return !exists(root, missing);
    });
}

std::optional<launcher::LastCheck> last_check_of(const Result& result, launcher::CheckInputs inputs,
                                                 const Devices& devices, runtime::Game& game,
                                                 const runtime::Setup& setup) {
    const Summary& summary = result.summary;
    launcher::LastCheck check{.inputs = std::move(inputs),
                              .percent = summary.percent(),
                              .pipelines = summary.pipelines.all,
                              .left = summary.programs.left + summary.pipelines.left,
                              .unprepared = summary.used_but_not_built + summary.not_recorded,
                              .unsupported = summary.pipelines.unsupported,
                              .without_code = summary.pipelines.needs_pipeline,
                              .failed = summary.programs.all_failures() + summary.pipelines.all_failures(),
                              .problems = summary.problems.size() + missing_roots(game.store()),
                              .driver_keeps_nothing = summary.driver_keeps_nothing,
                              .lacks_games_device = result.lacks_games_device,
                              .advised_settings = launcher::advised_settings(game, setup)};
    auto target = devices.targets.begin();
    for (const DeviceWorkers& workers : devices.workers) {
        if (!workers.opened) {
            return std::nullopt;
        }
        check.devices.push_back(launcher::checked_device(game.store(), *target++, *workers.opened));
    }
    return check;
}

Result precompile_game(runtime::Game& game, const Options& options, const runtime::Setup& setup, bool look_only) {
    if (!look_only) {
        // A list may bring a device configuration. Game::precompile() reports the lists that cannot be imported.
        std::ignore = game.import_shipped_lists();
    }
    const bool is_usual = game.store().backend() != nullptr && options.shard.count == 1 && !options.device;
    auto inputs = is_usual ? launcher::inputs_of_check(game, setup, options.paths) : std::nullopt;
    Devices devices{game, options, setup};
    ProgressDisplay display{options.progress};
    Summary summary = game.precompile({.roots = options.paths,
                                       .jobs = setup.jobs(),
                                       .look_only = look_only,
                                       .retry_failed = options.retry_failed,
                                       .before_play = options.before_play ? scheduler_of(setup) : nullptr,
                                       .shard = options.shard,
                                       .progress =
                                           [&](const precompile::Progress& progress) {
                                               display.show(progress);
                                               return !platform::interrupted();
                                           }},
                                      devices.context);
    const auto play = runtime::last_play_figures(game.store());
    summary.not_recorded = runtime::unrecorded_pipelines(game.store()).all_not_recorded();
    summary.driver_keeps_nothing =
        has_driver_that_keeps_nothing(game, devices.workers.front(), summary, look_only && play && !options.all_games);

    Result result{.lacks_games_device = !options.device && lacks_games_device(devices, summary)};
    const bool has_checkpoint =
        precompile::last_noted_extent(game.store(), devices.targets.front().selection) != precompile::Extent::unknown;
    // A run that builds counts what it leaves from a sample, and pruning after it erases the checkpoint.
    const bool is_exact =
        !summary.stopped && (look_only || (summary.programs.left + summary.pipelines.left == 0 && has_checkpoint));
    result.summary = std::move(summary);
    if (inputs && is_exact) {
        result.check = last_check_of(result, std::move(*inputs), devices, game, setup);
    }
    if (result.check) {
        add_dxvk_state(*result.check, game, options, setup);
        launcher::store_last_check(game.store(), *result.check);
    } else if (!look_only) {
        precompile::erase_last_check(game.store());
    }
    return result;
}

} // namespace

Summary run_precompiler(runtime::Game& game, const Options& options, const runtime::Setup& setup, bool look_only) {
    Result result = precompile_game(game, options, setup, look_only);
    const Summary& summary = result.summary;
    if (!summary.why_no_device.empty()) {
        print_stderr(format("There is no Vulkan device: {}. {} and {} are left to compile.", summary.why_no_device,
                            count_text(summary.programs.left, "shader"),
                            count_text(summary.pipelines.left, "pipeline")));
    }
    if (result.lacks_games_device) {
        print_stderr(
            format("The GPU and driver that the game was played on are not available here. What follows is for {}, "
                   "and serves the game only if it is played on that.",
                   summary.device->name));
    }
    return std::move(result.summary);
}

std::optional<launcher::LastCheck> check_quietly(runtime::Game& game, const Options& options,
                                                 const runtime::Setup& setup) {
    return precompile_game(game, options, setup, true).check;
}

Summary look_at_pipelines(runtime::Game& game, const Options& options, const runtime::Setup& setup) {
    const Devices devices{game, options, setup};
    return game.precompile({.jobs = setup.jobs(), .look_only = true, .pipelines_only = true}, devices.context);
}

const char* verdict_name(Verdict verdict) {
    return std::array{
        "ready", "needs_pipeline", "unsupported", "left", "failed", "failed"}[static_cast<size_t>(verdict)];
}

boost::json::object json_of(const Summary& summary) {
    boost::json::array remarks;
    for (const precompile::Outcome& outcome : summary.remarks) {
        remarks.push_back(
            {{"path", outcome.path}, {"verdict", verdict_name(outcome.verdict)}, {"reason", outcome.reason}});
    }
    return {{"programs", summary.programs.all},
            {"failed", summary.programs.all_failures()},
            {"unsupported", summary.programs.unsupported},
            {"needs_pipeline", summary.programs.needs_pipeline},
            {"skipped", summary.skipped},
            {"skipped_work", boost::json::array(summary.skipped_work.begin(), summary.skipped_work.end())},
            {"modules_played", summary.payoff.modules_played},
            {"modules_in_files", summary.payoff.modules_in_files},
            {"pipelines", summary.pipelines.all},
            {"pipelines_failed", summary.pipelines.all_failures()},
            {"pipelines_unsupported", summary.pipelines.unsupported},
            {"pipelines_unprepared", summary.used_but_not_built + summary.not_recorded},
            {"left", summary.programs.left + summary.pipelines.left},
            {"percent", summary.percent()},
            {"prepared", summary.prepared},
            {"device", summary.device ? boost::json::value(summary.device->name) : nullptr},
            {"driver_keeps_nothing", summary.driver_keeps_nothing},
            {"remarks", std::move(remarks)},
            {"problems", boost::json::array(summary.problems.begin(), summary.problems.end())}};
}

void print_state(const Summary& summary) {
    const auto& device = summary.device;
    print_row("Device", device ? format("{}, {}{}", device->name, device->driver,
                                        device->libraries || device->splits ? ", with pipeline libraries" : "")
                               : "none");
    if (summary.driver_keeps_nothing) {
        print_row("", report::driver_keeps_nothing_text);
    }
    if (summary.programs.all != 0) {
        print_shaders(summary.programs, summary.skipped);
    }
    if (summary.pipelines.all != 0) {
        print_row("Pipelines", format("{} known: {}.", count_text(summary.pipelines.all),
                                      tally_text(summary.pipelines, "waiting for the code of their shaders")));
    }
    const char* title = "Skipped";
    for (const std::string& sentence : summary.skipped_work) {
        print_row(std::exchange(title, ""), sentence);
    }
}

std::string this_run_text(const Summary& summary) {
    std::string text =
        summary.translated != 0 ? format("Translated {}. ", count_text(summary.translated, "shader")) : "";
    if (summary.built == 0) {
        return text + "Compiled nothing new.";
    }
    text += format("Compiled {} {}", count_text(summary.built),
                   summary.built == 1 ? "pipeline or pipeline library" : "pipelines or pipeline libraries");
    if (summary.predicted != 0) {
        text += format(", {} of them because the game is likely to need them", count_text(summary.predicted));
    }
    return text + '.';
}

void print_prepared(const Summary& summary, runtime::Game& game, const runtime::Setup& setup) {
    const std::string& name = setup.config().game();
    const Tally& pipelines = summary.pipelines;
    const bool leaves_some_out = summary.percent() == 100 && pipelines.unsupported + pipelines.needs_pipeline != 0;
    print_row("Prepared", format("{}%{}", summary.percent(), leaves_some_out ? " of what can be compiled here" : ""));
    if (pipelines.unsupported != 0) {
        print_row("", format("{} of {} cannot be compiled on this device.", count_text(pipelines.unsupported),
                             count_text(pipelines.all, "pipeline")));
    }
    if (summary.first_not_built) {
        print_row("", report::not_built_text(summary));
    }
    if (summary.not_recorded != 0) {
        print_row("", format("{} that play has used could not be recorded, and so cannot be compiled ahead.",
                             count_text(summary.not_recorded, "pipeline")));
    }
    if (summary.first_not_built || summary.not_recorded != 0) {
        print_row("", format("`preheat doctor {}` says what can be done.", report::game_flag(name)));
    }
    if (const std::vector<std::string> advised = launcher::advised_settings(game, setup); !advised.empty()) {
        print_row("", launcher::advice_text(advised));
        print_row("Next step", launcher::advice_remedy(advised, name));
    }
}

boost::json::value json_of_advised_settings(runtime::Game& game, const runtime::Setup& setup) {
    const std::vector<std::string> advised = launcher::advised_settings(game, setup);
    return boost::json::array(advised.begin(), advised.end());
}

} // namespace preheat::cli
