// `run`: the game is started under the layer. This process keeps the time, and so it opens no cache.
#include "host/core/base/error.hpp"
#include "host/core/config/host_settings.hpp"
#include "host/core/platform/foreground_process.hpp"
#include "host/core/platform/terminal.hpp"
#include "host/frontends/cli/background_process.hpp"
#include "host/frontends/cli/output.hpp"
#include "host/frontends/cli/progress.hpp"
#include "host/frontends/cli/run_summary.hpp"
#include "host/runtime/launches.hpp"
#include "host/tools/launcher/games.hpp"
#include "host/tools/launcher/layer_environment.hpp"

#include <boost/json/value.hpp>

#include <algorithm>
#include <future>

namespace preheat::cli {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::seconds;
using SharedSetup = std::shared_ptr<const runtime::Setup>;

constexpr std::chrono::milliseconds key_period{50};
// At a terminal, the player is told of a longer wait even if nothing is being compiled.
constexpr seconds silent_wait{1};
constexpr seconds folder_wait{1};
constexpr seconds save_wait{2};
constexpr seconds exit_limit{5};

SharedSetup set_up(const Options& options) {
    const auto setup = std::make_shared<runtime::Setup>(runtime::SetupOptions{options.flags});
    setup->start_log([](Log::Level, const std::string& line) { print_stderr(line); });
    for (const std::string& problem : setup->problems()) {
        print_stderr(problem);
    }
    for (const std::filesystem::path& file : {launcher::layer_manifest(), launcher::layer_library()}) {
        if (std::error_code missing; !exists(file, missing)) {
            print_stderr(format("{} is missing, so the game cannot get this Preheat's layer. Install Preheat again.",
                                file.string()));
        }
    }
    return setup;
}

// Returns the most important game, if that is known.
std::optional<std::string> game_name(const runtime::Setup& setup, const std::vector<std::string>& games) {
    if (setup.config().game_was_named()) {
        return setup.config().game();
    }
    return games.empty() ? runtime::steam_app_id() : games.front();
}

// Until the caches have told which game it is, the command's first word is the best guess.
seconds start_wait(const Options& options, const runtime::Setup& setup, const std::vector<std::string>& games) {
    const config::Setting& setting = config::host_settings().start_wait_s;
    try {
        const std::string name = game_name(setup, games).value_or(runtime::name_of_executable(options.command.front()));
        return seconds{config::Config{launcher::flags_for_game(options.flags, name)}.number(setting)};
    } catch (const Error&) {
        return seconds{setup.config().number(setting)}; // That word cannot be a game's name.
    }
}

// Returns the games that the command is known to start.
std::vector<std::string> wait_before_play(const Options& options, const runtime::Setup& setup, BackgroundProcess& work,
                                          const platform::ForegroundProcess& process) {
    const Clock::time_point begun = Clock::now();
    std::optional<platform::KeyWatch> keys;
    std::optional<ProgressDisplay> display;
    std::vector<std::string> games;
    seconds limit = start_wait(options, setup, games);
    while (true) {
        const BackgroundProcess::Status status = work.wait_until_ready(Clock::now() + key_period);
        if (status.games != games) {
            games = status.games;
            limit = start_wait(options, setup, games);
        }
        if (status.is_ready_for_play || process.was_interrupted()) {
            return games;
        }
        const Clock::duration waited = Clock::now() - begun;
        const bool is_compiling = status.done < status.total;
        // Not sooner, since it takes keys that may be meant for the game.
        if (!keys && (is_compiling || waited >= std::min(limit, silent_wait))) {
            keys.emplace();
        }
        const bool has_player = keys && keys->is_possible();
        if (has_player ? keys->key_was_pressed() : waited >= limit) {
            return games;
        }
        if (!display && (is_compiling || (has_player && waited >= silent_wait))) {
            print_stderr(has_player ? "Preheat is compiling shaders. Press a key to play now."
                                    : format("Preheat is compiling shaders, for at most {} s.", limit.count()));
            display.emplace("");
        }
        if (display && status.total != 0) {
            display->show({precompile::Progress::Phase::compiling, status.done, status.total});
        }
    }
}

// A game's own section may name other folders.
SharedSetup setup_of_game(const Options& options, const SharedSetup& setup, const std::vector<std::string>& games) try {
    const std::optional<std::string> name = game_name(*setup, games);
    return name && *name != setup->config().game()
               ? std::make_shared<runtime::Setup>(runtime::SetupOptions{launcher::flags_for_game(options.flags, *name)})
               : setup;
} catch (const Error&) {
    return setup;
}

// What the game needs in the cache folder.
struct CacheAccess {
    RunSummary summary;
    std::map<std::string, std::string> variables;
};

// It works on another thread, since the folder may be on a file system that does not answer.
CacheAccess prepare_cache_folder(const SharedSetup& setup) {
    std::packaged_task task{[setup] { return CacheAccess{RunSummary{*setup}, launcher::cache_variables(*setup)}; }};
    std::future<CacheAccess> access = task.get_future();
    std::thread{std::move(task)}.detach();
    if (access.wait_for(folder_wait) != std::future_status::ready) {
        return {RunSummary{"the cache folder does not answer"}, {}};
    }
    return access.get();
}

void play(const Options& options, platform::ForegroundProcess& process) {
    // Both processes load every plugin, which they do side by side. Flags and files that are refused start no process.
    std::ignore = config::Config{options.flags};
    std::optional<BackgroundProcess> work{std::in_place, options};
    const SharedSetup setup = set_up(options);
    const SharedSetup games_setup = setup_of_game(options, setup, wait_before_play(options, *setup, *work, process));
    work->begin_play();
    if (process.was_interrupted()) {
        process.wait();
        work->end_play(Clock::now() + save_wait);
        print_stderr("Stopped. What is done is kept.");
        return;
    }
    CacheAccess access = prepare_cache_folder(games_setup);
    access.variables.merge(launcher::layer_variables(options.command, options.flags, *games_setup));
    access.variables[runtime::play_variable] = access.summary.folder();
    try {
        process.start(access.variables);
    } catch (const std::system_error& error) {
        report_failure({error.what()}, options.json);
        process.wait();
        return;
    }
    const int status = process.wait();
    const std::vector<std::string> games = work->end_play(Clock::now() + save_wait).games;
    // It must print nothing after the last line.
    work.reset();
    print_stderr(access.summary.line());
    if (options.json) {
        boost::json::object result{{"game", games.empty() ? nullptr : boost::json::value(games.front())},
                                   {"status", status}};
        if (games.size() > 1) {
            result["other_games"] = boost::json::array(games.begin() + 1, games.end());
        }
        print(result);
    }
}

} // namespace

void run_game(const Options& options) {
    if (options.command.empty()) {
        refuse("name the game to start: preheat run -- COMMAND");
    }
    platform::ForegroundProcess process{options.command, {.we_print_output = options.json, .exit_limit = exit_limit}};
    play(options, process);
    try {
        finish_output();
    } catch (const Error& error) {
        print_stderr(error.what()); // The status is still the game's.
    }
    process.end_likewise();
}

} // namespace preheat::cli
