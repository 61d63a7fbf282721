// `run`: the game is started under the layer. This process keeps the time, and so it opens no cache.
#include "host/core/base/error.hpp"
#include "host/core/platform/foreground_process.hpp"
#include "host/core/platform/terminal.hpp"
#include "host/core/platform/this_process.hpp"
#include "host/frontends/cli/background_process.hpp"
#include "host/frontends/cli/download_progress.hpp"
#include "host/frontends/cli/output.hpp"
#include "host/frontends/cli/progress.hpp"
#include "host/frontends/cli/run_summary.hpp"
#include "host/frontends/cli/wait_window.hpp"
#include "host/runtime/launches.hpp"
#include "host/tools/launcher/games.hpp"
#include "host/tools/launcher/layer_environment.hpp"

#include <boost/json/value.hpp>

#include <algorithm>
#include <future>
#include <utility>

namespace preheat::cli {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::seconds;
using SharedSetup = std::shared_ptr<const runtime::Setup>;

constexpr std::chrono::milliseconds key_period{50};
// At a terminal, the player is told of a longer wait even if nothing is being compiled.
constexpr seconds silent_wait{1};
constexpr std::chrono::milliseconds first_look_wait{100};
constexpr seconds folder_wait{1};
constexpr seconds save_wait{2};
constexpr seconds exit_limit{5};

// The cache folder may be on a file system that does not answer, so `step` runs on another thread, which may outlast
// this call.
template <class Step> auto result_within(Clock::duration limit, Step step) -> std::optional<decltype(step())> {
    std::packaged_task task{std::move(step)};
    auto result = task.get_future();
    std::thread{std::move(task)}.detach();
    return result.wait_for(limit) == std::future_status::ready ? std::optional{result.get()} : std::nullopt;
}

// The translators and deployers are loaded only if they may have been given settings, which must then be checked.
std::shared_ptr<runtime::Setup> load_setup(const config::Flags& flags) {
    const auto is_for_them = [](const auto& variable) {
        return variable.first.starts_with("PREHEAT_TRANSLATOR_") || variable.first.starts_with("PREHEAT_DEPLOYER_");
    };
    auto setup = std::make_shared<runtime::Setup>(launcher::without_translators(flags));
    if (!setup->problems().empty() || std::ranges::any_of(platform::own_variables(), is_for_them)) {
        setup = std::make_shared<runtime::Setup>(runtime::SetupOptions{flags});
    }
    return setup;
}

SharedSetup set_up(const Options& options) {
    const auto setup = load_setup(options.flags);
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
std::optional<std::string> game_name(const Options& options, const runtime::Setup& setup,
                                     const std::vector<std::string>& games) {
    if (!games.empty()) {
        return games.front();
    }
    return setup.config().game_was_named() || launcher::app_id_of(options.command)
               ? launcher::likely_game(options.command, options.flags, setup)
               : std::nullopt;
}

// Until the caches have told which game it is, the command's words are the best guess.
std::string awaited_game(const Options& options, const runtime::Setup& setup, const std::vector<std::string>& games) {
    return games.empty() ? launcher::likely_game(options.command, options.flags, setup).value_or("") : games.front();
}

WaitLimits wait_limits(const Options& options, const runtime::Setup& setup, const std::string& game) try {
    return WaitLimits{config::Config{launcher::flags_for_game(options.flags, game)}};
} catch (const Error&) {
    return WaitLimits{setup.config()}; // A cache's folder may have any name.
}

// Returns the games that the command is known to start.
std::vector<std::string> wait_before_play(const Options& options, const runtime::Setup& setup, BackgroundProcess& work,
                                          const platform::ForegroundProcess& process) {
    const Clock::time_point begun = Clock::now();
    std::optional<platform::KeyWatch> keys;
    std::optional<ProgressDisplay> display;
    const DownloadProgress download_display{"recordings"};
    std::vector<std::string> games;
    std::string game = awaited_game(options, setup, games);
    WaitLimits limits = wait_limits(options, setup, game);
    WaitWindow window{setup.log()};
    bool has_told_of_window = false;
    while (true) {
        const BackgroundProcess::Status status = work.wait_until_ready(Clock::now() + key_period);
        if (status.games != games) {
            games = status.games;
            game = awaited_game(options, setup, games);
            limits = wait_limits(options, setup, game);
        }
        if (status.is_ready_for_play || process.was_interrupted() || window.player_wants_play()) {
            return games;
        }
        const seconds limit = window.is_on_screen() ? limits.with_window : limits.without_window;
        const Clock::duration waited = Clock::now() - begun;
        const bool is_compiling = status.done < status.total;
        // Not sooner, since it takes keys that may be meant for the game.
        if (!keys && (is_compiling || waited >= std::min(limit, silent_wait))) {
            keys.emplace();
        }
        const bool has_player = keys && keys->is_possible();
        const bool has_limit = !has_player || !limits.is_default;
        if ((has_player && keys->key_was_pressed()) || (has_limit && waited >= limit)) {
            return games;
        }
        if (!has_player) {
            window.update(game, status, waited, limits.with_window);
        }
        if (limit != limits.without_window && !std::exchange(has_told_of_window, true)) {
            print_stderr(format("Preheat waits for up to {} s while its window is on screen.", limit.count()));
        }
        if (!display && (is_compiling || (has_player && waited >= silent_wait))) {
            const char* doing = status.is_fetching ? "fetching recordings and compiling shaders" : "compiling shaders";
            print_stderr(has_player ? format("Preheat is {}. Press a key to play now.", doing)
                                    : format("Preheat is {}, for at most {} s.", doing, limit.count()));
            display.emplace("");
        }
        if (display && status.total != 0) {
            display->show({precompile::Progress::Phase::compiling, status.done, status.total});
        } else if (display && status.bytes_to_fetch != 0) {
            download_display(status.fetched_bytes, status.bytes_to_fetch);
        } else {
            show_status_line("");
        }
    }
}

// A game's own section may name other folders.
SharedSetup setup_of_game(const Options& options, const SharedSetup& setup, const std::vector<std::string>& games) try {
    const std::optional<std::string> name = game_name(options, *setup, games);
    return name && *name != setup->config().game() ? load_setup(launcher::flags_for_game(options.flags, *name)) : setup;
} catch (const Error&) {
    return setup;
}

// What the game needs in the cache folder.
struct CacheAccess {
    RunSummary summary;
    std::map<std::string, std::string> variables;
};

CacheAccess prepare_cache_folder(const SharedSetup& setup) {
    auto access = result_within(folder_wait, [setup] {
        return CacheAccess{RunSummary{*setup}, launcher::cache_variables(*setup)};
    });
    return access ? std::move(*access) : CacheAccess{RunSummary{"the cache folder does not answer"}, {}};
}

bool may_start_at_once(const Options& options, const SharedSetup& setup) try {
    return result_within(first_look_wait, [options, setup] { return has_nothing_before_play(options, *setup); })
        .value_or(false);
} catch (const std::exception&) {
    return false; // The background process says what is wrong.
}

void play(const Options& options, platform::ForegroundProcess& process) {
    const SharedSetup setup = set_up(options);
    SharedSetup games_setup = setup_of_game(options, setup, {});
    std::optional<BackgroundProcess> work;
    if (!may_start_at_once(options, games_setup)) {
        work.emplace(options);
        games_setup = setup_of_game(options, games_setup, wait_before_play(options, *setup, *work, process));
        work->begin_play();
    }
    if (process.was_interrupted()) {
        process.wait();
        if (work) {
            work->end_play(Clock::now() + save_wait);
        }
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
    if (!work) {
        work.emplace(options).begin_play();
    }
    work->write_progress_to(access.summary.folder());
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
