#include "host/base/error.hpp"
#include "host/cli/output.hpp"
#include "host/cli/summary.hpp"
#include "host/platform/terminal.hpp"

namespace preheat::cli {
namespace {

using prepare::Summary;
using prepare::Verdict;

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
    if (!setup.enabled()) {
        refuse("Preheat is switched off for the game \"{}\", by preheat.enabled.", setup.config().game());
    }
    platform::catch_interrupts();
    game::Game game{setup, game::open_cache(setup)};
    const Summary summary = walk_through(game, call, setup, false);

    remark_on_items(summary, setup.log());
    if (summary.programs.all_failures() + summary.pipelines.all_failures() != 0) {
        remark(
            "What failed is not tried again until it, its translator or the driver changes, or with --retry-failed.");
    }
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
    const bool flawed =
        summary.programs.all_failures() + summary.pipelines.all_failures() + summary.problems.size() != 0;
    return summary.stopped || (call.strict && flawed) ? work_failed : done;
}

} // namespace preheat::cli
