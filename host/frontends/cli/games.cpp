// `games`: one row for each game.
#include "host/core/base/error.hpp"
#include "host/core/base/printable.hpp"
#include "host/core/platform/terminal.hpp"
#include "host/frontends/cli/output.hpp"
#include "host/frontends/cli/readiness.hpp"
#include "host/runtime/launches.hpp"
#include "host/tools/launcher/advised_settings.hpp"
#include "host/tools/report/sentences.hpp"

#include <boost/json/value.hpp>

#include <algorithm>
#include <utility>

namespace preheat::cli {
namespace {

using launcher::ListedGame;
using report::count_text;
using Doubt = Readiness::Doubt;

// A longer name gets a line of its own.
constexpr size_t widest_name = 32;

struct Step {
    std::string reason;
    std::string command; // It is empty if no command of Preheat's helps.
};

struct Row {
    const ListedGame& game;
    std::optional<uint64_t> pipelines;
    std::optional<unsigned> percent;
    std::optional<Step> step;
    std::string problem;
};

Step step_with(const char* command, const ListedGame& game, std::string reason) {
    return {std::move(reason), format("preheat {} {}", command, report::game_flag(game.name))};
}

bool is_missing(const std::string& path) {
    std::error_code ignored;
    return !std::filesystem::exists(path, ignored);
}

std::optional<Step> step_after(const launcher::LastCheck& check, const ListedGame& game) {
    if (check.driver_keeps_nothing) {
        return step_with("doctor", game, "this driver keeps nothing");
    }
    if (check.lacks_games_device) {
        return step_with("status", game, "it was played on another GPU");
    }
    if (!check.advised_settings.empty()) {
        return Step{"what is compiled from its files does not fit",
                    launcher::command_to_turn_on(check.advised_settings.front(), game.name)};
    }
    if (check.left != 0) {
        return step_with("precompile", game, format("{} left to compile", count_text(check.left)));
    }
    if (check.is_dxvk_unusable) {
        return step_with("status", game, "its DXVK cannot be used");
    }
    if (!check.dxvk_work.empty()) {
        return step_with("precompile", game, check.dxvk_work);
    }
    if (check.unprepared != 0) {
        return step_with("doctor", game, format("{} cannot be compiled ahead", count_text(check.unprepared)));
    }
    if (check.unsupported != 0) {
        return step_with("status", game, format("{} cannot be compiled on this GPU", count_text(check.unsupported)));
    }
    if (check.without_code != 0) {
        return step_with("precompile PATH", game,
                         format("{} wait for their shaders, so name its files", count_text(check.without_code)));
    }
    if (check.failed != 0) {
        return step_with("precompile", game, format("{} failed", count_text(check.failed)));
    }
    if (check.problems != 0) {
        return std::ranges::any_of(check.inputs.roots, is_missing)
                   ? step_with("precompile PATH", game, "some of its files are gone, so name where they are now")
                   : step_with("precompile", game, "some of its files cannot be read");
    }
    if (check.percent != 100) {
        return step_with("status", game, "not all could be compiled");
    }
    return std::nullopt;
}

Step step_without_check(Doubt doubt, const ListedGame& game) {
    switch (doubt) {
    case Doubt::driver_changed:
        return step_with("precompile", game, "the driver has changed");
    case Doubt::files_changed:
        return step_with("precompile", game, "its files have changed");
    case Doubt::files_too_slow:
        return step_with("status", game, "its files could not be compared in time");
    case Doubt::no_device:
        return step_with("doctor", game, "there is no Vulkan device");
    case Doubt::not_checked:
        break;
    }
    return game.facts->has_no_driver_data ? step_with("precompile", game, "nothing is compiled")
                                          : step_with("status", game, "not checked");
}

bool can_be_named(const std::string& name) try {
    return config::Config{{.game = name}}.game() == name;
} catch (const Error&) {
    return false;
}

Row row_of(const ListedGame& game, const Readiness& readiness) {
    if (!game.facts) {
        return {.game = game,
                .step = can_be_named(game.name) ? step_with("status", game, "its cache cannot be read now")
                                                : Step{"no game can have this name, so rename or delete its folder"},
                .problem = game.problem};
    }
    Row row{.game = game, .pipelines = game.facts->pipelines, .problem = readiness.problem};
    if (!game.is_enabled) {
        row.step = {"switched off", launcher::command_to_turn_on("preheat.enabled", game.name)};
        return row;
    }
    if (readiness.check) {
        row.pipelines = readiness.check->pipelines;
        row.percent = readiness.check->percent;
        row.step = step_after(*readiness.check, game);
    } else if (game.facts->is_empty) {
        row.percent = 0;
        row.step = step_with("precompile PATH", game, "nothing is known, so play it or name its files");
    } else {
        row.percent = game.facts->has_no_driver_data ? std::optional{0U} : std::nullopt;
        row.step = step_without_check(readiness.doubt, game);
    }
    const bool has_lost_recordings = game.facts->was_played && row.pipelines == 0;
    if (game.facts->has_damaged_file && (!row.step || game.facts->is_empty || has_lost_recordings)) {
        row.step = step_with("doctor", game, "a damaged cache was set aside");
    }
    return row;
}

template <class Value> boost::json::value or_null(const std::optional<Value>& value) {
    return value ? boost::json::value(*value) : boost::json::value{};
}

boost::json::value or_null(const std::string& text) {
    return text.empty() ? boost::json::value{} : boost::json::value(text);
}

boost::json::object json_of(const Row& row) {
    const ListedGame& game = row.game;
    const Step step = row.step.value_or(Step{});
    return {{"name", game.name},
            {"last_played", or_null(game.facts ? game.facts->last_played_s : std::nullopt)},
            {"pipelines", or_null(row.pipelines)},
            {"percent", or_null(row.percent)},
            {"bytes", game.bytes},
            {"reason", or_null(step.reason)},
            {"next_step", or_null(step.command)},
            {"problem", or_null(row.problem)}};
}

// A Steam app id tells a player nothing.
std::string name_text(const ListedGame& game) {
    const bool is_id = game.name.find_first_not_of("0123456789") == std::string::npos;
    return printable(is_id && game.facts && !game.facts->executable.empty()
                         ? format("{} ({})", game.name, runtime::name_of_executable(game.facts->executable))
                         : game.name);
}

std::string last_played_text(const ListedGame& game) {
    using namespace std::chrono;
    if (!game.facts || !game.facts->last_played_s) {
        return !game.facts || game.facts->was_played ? "?" : "never";
    }
    const seconds age = floor<seconds>(system_clock::now()).time_since_epoch() - seconds{*game.facts->last_played_s};
    const auto ago = [](auto time, const char* unit) {
        return format("{} ago", count_text(static_cast<uint64_t>(time.count()), unit));
    };
    if (age < minutes{1}) {
        return age > -minutes{1} ? "just now" : "?"; // The clock may have been set back.
    }
    if (age < hours{1}) {
        return ago(floor<minutes>(age), "minute");
    }
    return age < days{1} ? ago(floor<hours>(age), "hour") : ago(floor<days>(age), "day");
}

std::string step_text(const std::optional<Step>& step) {
    return !step ? "" : format("  {}{}{}", step->reason, step->command.empty() ? "" : ": ", step->command);
}

void print_table(std::span<const Row> rows) {
    size_t width = std::string_view{"Game"}.size();
    for (const Row& row : rows) {
        const size_t columns = platform::text_columns(name_text(row.game));
        width = columns <= widest_name ? std::max(width, columns) : width;
    }
    const auto print_line = [&](std::string name, const std::array<std::string, 5>& cells) {
        if (platform::text_columns(name) > width) {
            print(std::exchange(name, ""));
        }
        name.append(width - platform::text_columns(name), ' ');
        print(format("{}  {:<14}  {:>9}  {:>5}  {:>10}{}", name, cells[0], cells[1], cells[2], cells[3], cells[4]));
    };
    const bool has_steps = std::ranges::any_of(rows, [](const Row& row) { return row.step.has_value(); });
    print_line("Game", {"Last played", "Pipelines", "Ready", "Size", has_steps ? "  Next step" : ""});
    for (const Row& row : rows) {
        print_line(name_text(row.game),
                   {last_played_text(row.game), row.pipelines ? count_text(*row.pipelines) : "?",
                    row.percent ? format("{}%", *row.percent) : "?", size_text(row.game.bytes), step_text(row.step)});
    }
    const auto needs_work = [](const Row& row) {
        return row.step && row.game.facts && row.game.is_enabled && !row.game.facts->is_empty &&
               (!row.percent || row.step->command.starts_with("preheat precompile --"));
    };
    if (std::ranges::count_if(rows, needs_work) > 1) {
        print("");
        print("`preheat precompile --all` checks every game, and compiles what is left.");
    }
}

} // namespace

ExitStatus show_games(const Options& options, const runtime::Setup& setup) {
    const std::vector<ListedGame> games = launcher::list_games(options.flags, setup);
    const std::vector<Readiness> readiness = readiness_of(games, options.flags, setup);
    std::vector<Row> rows;
    rows.reserve(games.size());
    for (size_t game = 0; game != games.size(); ++game) {
        rows.push_back(row_of(games[game], readiness[game]));
    }
    if (options.json) {
        boost::json::array list;
        std::ranges::transform(rows, std::back_inserter(list), json_of);
        print(boost::json::object{{"games", std::move(list)}});
    } else if (rows.empty()) {
        print("No game is known yet. Play one with `preheat run -- COMMAND`.");
    } else {
        print_table(rows);
    }
    return done;
}

} // namespace preheat::cli
