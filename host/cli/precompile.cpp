// `precompile`, and `status`, which is the same walk with nothing made.
#include "host/cli/output.hpp"
#include "host/cli/progress.hpp"
#include "host/cli/workers.hpp"
#include "host/game/game.hpp"
#include "host/platform/terminal.hpp"

#include <boost/json/value.hpp>

namespace preheat::cli {
namespace {

using prepare::Summary;
using prepare::Tally;
using prepare::Verdict;

Summary walk_through(game::Game& game, const Call& call, const game::Setup& setup, bool look_only) {
    prepare::WorkerPool workers = workers_for(call, setup, game.device_choice());
    ProgressDisplay display{call.progress};
    return game.precompile({.roots = call.paths,
                            .jobs = setup.jobs(),
                            .look_only = look_only,
                            .retry_failed = call.retry_failed,
                            .progress =
                                [&](const prepare::Progress& progress) {
                                    display.show(progress);
                                    return !platform::interrupted();
                                }},
                           workers);
}

const char* verdict_name(Verdict verdict) {
    return std::array{"ready", "needs_pipeline", "unsupported", "left", "failed"}[static_cast<size_t>(verdict)];
}

boost::json::object json_of(const Summary& summary) {
    boost::json::array remarks;
    for (const prepare::Outcome& outcome : summary.remarks) {
        remarks.push_back(
            {{"path", outcome.path}, {"verdict", verdict_name(outcome.verdict)}, {"reason", outcome.reason}});
    }
    return {{"programs", summary.programs.all},
            {"failed", summary.programs.failed},
            {"unsupported", summary.programs.unsupported},
            {"needs_pipeline", summary.programs.needs_pipeline},
            {"pipelines", summary.pipelines.all},
            {"pipelines_failed", summary.pipelines.failed},
            {"left", summary.programs.left + summary.pipelines.left},
            {"percent", summary.percent()},
            {"device", summary.device ? boost::json::value(summary.device->name) : nullptr},
            {"remarks", std::move(remarks)},
            {"problems", boost::json::array(summary.problems.begin(), summary.problems.end())}};
}

void print_tally(const char* title, const Tally& tally, const char* needing) {
    std::string line = format("{:<11}{}: {} ready", title, tally.all, tally.ready);
    for (const auto& [count, word] :
         {std::pair{tally.left, "left"}, std::pair{tally.failed, "failed"},
          std::pair{tally.unsupported, "unsupported by this device"}, std::pair{tally.needs_pipeline, needing}}) {
        line += count != 0 ? format(", {} {}", count, word) : "";
    }
    print(line);
}

void print_state(const Summary& summary) {
    print(summary.device ? format("Device     {}, {}, with {}", summary.device->name, summary.device->driver,
                                  summary.device->libraries ? "pipeline libraries" : "whole pipelines")
                         : "Device     none");
    print_tally("Programs", summary.programs, "built only in a pipeline");
    if (summary.pipelines.all != 0) {
        print_tally("Pipelines", summary.pipelines, "waiting for the game");
    }
}

void remark_on_device(const Summary& summary) {
    if (!summary.why_no_device.empty()) {
        remark(format("There is no Vulkan device: {}. {} programs and {} pipelines are left to build.",
                      summary.why_no_device, summary.programs.left, summary.pipelines.left));
    }
}

void remark_on_items(const Summary& summary, const Log& log) {
    for (const std::string& problem : summary.problems) {
        remark(problem);
    }
    for (const prepare::Outcome& outcome : summary.remarks) {
        if (outcome.verdict == Verdict::needs_pipeline) {
            log.info("{}: {}", outcome.path, outcome.reason);
        } else {
            remark(format("{}: {}: {}", outcome.path, verdict_name(outcome.verdict),
                          outcome.reason.substr(0, outcome.reason.find('\n'))));
        }
    }
}

} // namespace

ExitStatus precompile(const Call& call, const game::Setup& setup) {
    platform::catch_interrupts();
    game::Game game{setup, game::open_cache(setup)};
    const Summary summary = walk_through(game, call, setup, false);

    remark_on_items(summary, setup.log());
    remark_on_device(summary);
    if (summary.stopped) {
        remark("Stopped. What is done is kept, and the next run goes on from there.");
    } else if (call.paths.empty() && summary.programs.all + summary.pipelines.all == 0) {
        remark(format("Nothing is known of the game \"{}\". Name its files: preheat precompile PATH",
                      setup.config().game()));
    }
    if (call.json) {
        boost::json::object result = json_of(summary);
        result.insert({{"translated", summary.translated},
                       {"reused", summary.reused},
                       {"built", summary.built},
                       {"stopped", summary.stopped}});
        print(result);
    } else {
        print_state(summary);
        print(
            format("This run   {} translated, {} reused, {} built", summary.translated, summary.reused, summary.built));
    }
    const bool flawed = summary.programs.failed + summary.pipelines.failed + summary.problems.size() != 0;
    return summary.stopped || (call.strict && flawed) ? work_failed : done;
}

ExitStatus show_status(const Call& call, const game::Setup& setup) {
    game::Game game{setup, game::open_cache(setup)};
    const Summary summary = walk_through(game, call, setup, true);
    const size_t records = game.store().keys(store::tables::records).size();

    remark_on_device(summary);
    if (call.json) {
        boost::json::object result = json_of(summary);
        // Every build is of a stage that was scanned or a pipeline that was declared, so none is a prediction.
        result.insert({{"game", setup.config().game()},
                       {"cache", setup.cache_folder().string()},
                       {"records", records},
                       {"predictions_used", 0}});
        print(result);
    } else {
        print(format("Game       {}", setup.config().game()));
        print(format("Cache      {}, with {} records", setup.cache_folder().string(), records));
        print_state(summary);
        print(format("Prepared   {}%", summary.percent()));
    }
    return done;
}

} // namespace preheat::cli
