#include "host/tools/launcher/game_list.hpp"

#include "host/core/base/error.hpp"
#include "host/core/base/packing.hpp"
#include "host/core/config/host_settings.hpp"
#include "host/core/config/titles.hpp"
#include "host/core/config/words.hpp"
#include "host/runtime/cache_files.hpp"
#include "host/runtime/last_played.hpp"
#include "host/runtime/launches.hpp"
#include "host/runtime/play_history.hpp"
#include "host/tools/launcher/cache_index.hpp"

#include <algorithm>

namespace preheat::launcher {
namespace {

namespace tables = store::tables;
using namespace std::chrono_literals;
using std::filesystem::path;

constexpr int short_lock_wait_ms = 250;

Bytes read_facts(store::Store& store, const runtime::Setup& setup) {
    const std::optional<frame::PlayFigures> play = runtime::last_play_figures(store);
    const std::optional<runtime::Launch> launch = runtime::last_launch(store);
    CacheFacts facts{.last_played_s = runtime::last_played_s(store),
                     .executable = launch ? launch->executable : "",
                     .has_damaged_file = !runtime::files_set_aside(setup).empty(),
                     .check = last_check(store)};
    facts.was_played = play || facts.last_played_s;
    facts.pipelines = facts.check ? facts.check->pipelines : store.keys(tables::pipelines).size();
    facts.is_empty = facts.pipelines == 0 && !facts.was_played && is_empty_cache(store);
    facts.has_no_driver_data = !facts.check && store.keys(tables::parts).empty();
    return pack(facts);
}

// Whether a setting can change neither where a game's cache is nor how ready the game is.
bool concerns_only_play(const std::string& setting) {
    return std::ranges::any_of(std::array{"shaders.", "run.", "overlay.", "log."},
                               [&](const char* section) { return setting.starts_with(section); });
}

// Returns the games whose section of an INI has any other setting.
std::set<std::string> games_with_own_settings(const config::Config& config) {
    std::set<std::string> games;
    for (const path& file : config.files()) {
        std::error_code ignored;
        std::optional<std::string> game;
        for (const config::IniLine& line :
             exists(file, ignored) ? config::read_ini(file) : std::vector<config::IniLine>{}) {
            if (line.kind == config::IniLine::Kind::section) {
                game = config::game_of_section(config::lower(line.name));
            } else if (game && !concerns_only_play(config::lower(line.name))) {
                games.insert(*game);
            }
        }
    }
    return games;
}

// What a game's settings decide.
struct Configured {
    std::vector<path> files;
    Hash settings;
    bool is_enabled = true;
};

std::map<std::string, Configured> configured_games(const config::Flags& flags, const runtime::Setup& setup) {
    const Hash common_settings = settings_identity(setup);
    const bool is_enabled = setup.enabled();
    std::map<std::string, Configured> games;
    for (auto& [name, files] : runtime::cache_files_of_games(setup)) {
        games[name] = {std::move(files), common_settings, is_enabled};
    }
    std::set<std::string> special = games_with_own_settings(setup.config());
    // `setup` has its own game's section, which the other games do not.
    const bool all_differ = special.contains(setup.config().game());
    for (const auto& [name, game] : games) {
        if (all_differ || special.contains(config::emulator_of(name).value_or(""))) {
            special.insert(name);
        }
    }
    for (const std::string& name : special) {
        try {
            const runtime::Setup own{{flags_for_game(flags, name)}};
            games[name] = {runtime::cache_files_of_game(own), settings_identity(own), own.enabled()};
        } catch (const Error&) {
            continue; // It is no game's name, which reading its cache reports.
        }
    }
    return games;
}

} // namespace

bool is_empty_cache(store::Store& store) {
    return std::ranges::all_of(
        std::array{tables::plays, tables::last_play, tables::roots, tables::pipelines, tables::records},
        [&](const store::Table& table) { return store.keys(table).empty(); });
}

config::Flags with_short_lock_wait(config::Flags flags, const runtime::Setup& setup) {
    const std::string name =
        format("cache.{}.lock_wait_ms", setup.config().text(config::host_settings().cache_backend));
    if (std::ranges::count(setup.settings(), name, &config::Setting::name) != 0) {
        flags.overrides.insert(flags.overrides.begin(), format("{}={}", name, short_lock_wait_ms));
    }
    return flags;
}

std::vector<ListedGame> list_games(const config::Flags& flags, const runtime::Setup& setup) {
    const std::map<std::string, Configured> configured = configured_games(flags, setup);
    // Both are taken before a cache is opened, which adds files for a while.
    CacheTimes times;
    std::vector<ListedGame> games;
    for (const auto& [name, game] : configured) {
        if (const uint64_t bytes = runtime::bytes_of_files(game.files); bytes != 0) {
            games.push_back({name, bytes, game.is_enabled});
            times[name] = write_times(game.files);
        }
    }

    const auto answers = ask_caches({"games", read_facts, 2s}, times, with_short_lock_wait(flags, setup), setup);
    for (ListedGame& game : games) {
        const TaskResult& answer = answers.at(game.name);
        if (answer.state != TaskResult::State::done) {
            game.problem = answer.state == TaskResult::State::failed ? answer.value : "it has not answered in time";
            continue;
        }
        CacheFacts& facts = game.facts.emplace(unpack<CacheFacts>(answer.value));
        if (facts.check && facts.check->inputs.settings != configured.at(game.name).settings) {
            facts.check.reset();
        }
    }
    std::erase_if(games, [](const ListedGame& game) {
        return game.name == "default" && game.facts && game.facts->is_empty && !game.facts->has_damaged_file;
    });
    std::ranges::stable_sort(games, std::greater{}, [](const ListedGame& game) {
        return game.facts ? game.facts->last_played_s : std::nullopt;
    });
    return games;
}

} // namespace preheat::launcher
