#include "host/cli/summary.hpp"

#include "host/cli/output.hpp"
#include "host/cli/progress.hpp"
#include "host/cli/workers.hpp"
#include "host/platform/terminal.hpp"

namespace preheat::cli {
namespace {

using prepare::Summary;
using prepare::Tally;
using prepare::Verdict;

void print_tally(const char* title, const Tally& tally) {
    std::string line = format("{:<11}{}: {} ready", title, tally.all, tally.ready);
    for (const auto& [count, word] : {std::pair{tally.left, "left"}, std::pair{tally.all_failures(), "failed"},
                                      std::pair{tally.unsupported, "unsupported by this device"},
                                      std::pair{tally.needs_pipeline, "cannot be built alone"}}) {
        line += count != 0 ? format(", {} {}", count, word) : "";
    }
    print(line);
}

void remark_on_device(const Summary& summary) {
    if (!summary.why_no_device.empty()) {
        remark(format("There is no Vulkan device: {}. {} programs and {} pipelines are left to build.",
                      summary.why_no_device, summary.programs.left, summary.pipelines.left));
    }
}

std::shared_ptr<const plugins::Choice> scheduler_of(const game::Setup& setup) {
    auto choice = std::make_shared<plugins::Choice>(setup.catalog().with_current_policies(), setup.config());
    if (choice->scheduler_name().empty()) {
        refuse("--before-play: {}", choice->failures().front());
    }
    return choice;
}

} // namespace

Summary walk_through(game::Game& game, const Call& call, const game::Setup& setup, bool look_only) {
    prepare::WorkerPool workers = workers_for(call, setup, &game.store());
    ProgressDisplay display{call.progress};
    Summary summary = game.precompile({.roots = call.paths,
                                       .jobs = setup.jobs(),
                                       .look_only = look_only,
                                       .retry_failed = call.retry_failed,
                                       .before_play = call.before_play ? scheduler_of(setup) : nullptr,
                                       .shard = call.shard,
                                       .progress =
                                           [&](const prepare::Progress& progress) {
                                               display.show(progress);
                                               return !platform::interrupted();
                                           }},
                                      workers);
    remark_on_device(summary);
    return summary;
}

const char* verdict_name(Verdict verdict) {
    return std::array{
        "ready", "needs_pipeline", "unsupported", "left", "failed", "failed"}[static_cast<size_t>(verdict)];
}

boost::json::object json_of(const Summary& summary) {
    boost::json::array remarks;
    for (const prepare::Outcome& outcome : summary.remarks) {
        remarks.push_back(
            {{"path", outcome.path}, {"verdict", verdict_name(outcome.verdict)}, {"reason", outcome.reason}});
    }
    return {{"programs", summary.programs.all},
            {"failed", summary.programs.all_failures()},
            {"unsupported", summary.programs.unsupported},
            {"needs_pipeline", summary.programs.needs_pipeline},
            {"pipelines", summary.pipelines.all},
            {"pipelines_failed", summary.pipelines.all_failures()},
            {"left", summary.programs.left + summary.pipelines.left},
            {"percent", summary.percent()},
            {"prepared", summary.prepared},
            {"device", summary.device ? boost::json::value(summary.device->name) : nullptr},
            {"remarks", std::move(remarks)},
            {"problems", boost::json::array(summary.problems.begin(), summary.problems.end())}};
}

void print_state(const Summary& summary) {
    print(summary.device ? format("Device     {}, {}, with {}", summary.device->name, summary.device->driver,
                                  summary.device->libraries ? "pipeline libraries" : "whole pipelines")
                         : "Device     none");
    print_tally("Programs", summary.programs);
    if (summary.pipelines.all != 0) {
        print_tally("Pipelines", summary.pipelines);
    }
}

} // namespace preheat::cli
