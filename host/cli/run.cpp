// `run`: the game is started under the layer.
#include "host/base/error.hpp"
#include "host/cli/layer_variables.hpp"
#include "host/cli/output.hpp"
#include "host/cli/run_summary.hpp"
#include "host/cli/work_ahead.hpp"
#include "host/platform/foreground_process.hpp"
#include "host/platform/terminal.hpp"

#include <boost/json/value.hpp>

namespace preheat::cli {

ExitStatus run_game(const Call& call, const game::Setup& setup) {
    if (call.command.empty()) {
        refuse("name the game to start: preheat run -- COMMAND");
    }
    for (const std::string& problem : setup.problems()) {
        remark(problem);
    }
    for (const std::filesystem::path& file : {layer_manifest(), layer_library()}) {
        if (std::error_code missing; !exists(file, missing)) {
            remark(format("{} is missing, so the game cannot get this Preheat's layer. Install Preheat again.",
                          file.string()));
        }
    }
    platform::catch_heeded_interrupts();
    WorkAhead work{call, setup};
    work.before_play();
    if (platform::interrupted()) {
        remark("Stopped. What is done is kept.");
        return work_failed;
    }
    const RunSummary summary{setup};
    std::optional<platform::ForegroundProcess> process;
    try {
        process.emplace(call.command, summary.added_to(layer_variables(call, work.setup())));
    } catch (const std::system_error& error) {
        report_failure(error.what(), call.json);
        return not_started;
    }
    std::optional<int> status;
    while (!(status = process->wait_for(WorkAhead::tick))) {
        work.during_play();
    }
    const std::vector<std::string> games = work.after_play();
    remark(summary.line());
    if (call.json) {
        boost::json::object result{{"game", games.empty() ? nullptr : boost::json::value(games.front())},
                                   {"status", *status}};
        if (games.size() > 1) {
            result["other_games"] = boost::json::array(games.begin() + 1, games.end());
        }
        print(result);
    }
    return static_cast<ExitStatus>(*status);
}

} // namespace preheat::cli
