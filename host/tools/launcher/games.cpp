#include "host/tools/launcher/games.hpp"

#include "host/core/base/error.hpp"
#include "host/core/config/host_settings.hpp"
#include "host/core/config/titles.hpp"
#include "host/core/config/words.hpp"
#include "host/core/platform/files.hpp"
#include "host/core/platform/paths.hpp"
#include "host/runtime/cache_files.hpp"
#include "host/runtime/configurations.hpp"
#include "host/runtime/launches.hpp"
#include "host/runtime/open_cache.hpp"
#include "host/tools/launcher/cache_index.hpp"
#include "host/tools/launcher/steam.hpp"

#include <algorithm>

namespace preheat::launcher {
namespace {

using std::filesystem::path;

std::optional<std::string> only_program_in(const path& folder) {
    std::vector<std::string> names;
    std::error_code no_folder;
    for (const auto& file : std::filesystem::directory_iterator{folder, no_folder}) {
        if (is_program(file)) {
            names.push_back(runtime::name_of_executable(file.path().string()));
        }
    }
    return names.size() == 1 ? std::optional{std::move(names.front())} : std::nullopt;
}

// Returns the name that every process of the command has, before a title is added.
std::optional<std::string> common_name(std::span<const std::string> command, const runtime::Setup& setup) {
    return setup.config().game_was_named() ? setup.config().game() : app_id_of(command);
}

// Returns `game` or one of its titles, if the command's words name its program.
std::optional<std::string> as_named_by(std::span<const std::string> command, const std::string& game,
                                       const config::Flags& flags, const runtime::Setup& setup) try {
    const std::span words = game_words(command);
    const auto program = common_name(command, setup) == game
                             ? words.begin()
                             : std::ranges::find(words, game, runtime::name_of_executable);
    if (program == words.end()) {
        return std::nullopt;
    }
    return config::game_with_title(config::Config{flags_for_game(flags, game)}, {program, words.end()});
} catch (const Error&) {
    return std::nullopt; // It cannot be a game's name.
}

struct PlayedGame {
    std::string name;
    size_t pipelines = 0;
    std::optional<std::string> last_command;
};

std::vector<PlayedGame> played_games_where(const config::Flags& flags, const runtime::Setup& setup,
                                           const std::function<bool(const std::string& name, store::Store&)>& holds) {
    std::vector<PlayedGame> games;
    for (const std::string& name : known_games(setup)) {
        try {
            const runtime::Setup own{without_translators(flags_for_game(flags, name))};
            if (store::Store store{runtime::open_local_cache(own), own.log()}; holds(name, store)) {
                games.push_back({name, store.keys(store::tables::pipelines).size(), runtime::last_command(store)});
            }
        } catch (const std::exception&) {
            continue; // Its cache cannot be read.
        }
    }
    return games;
}

// Of several that one command has started, the others are the game's launcher and helpers.
std::optional<std::string> game_among(const std::vector<PlayedGame>& games) {
    const auto is_of_one_command = [&](const PlayedGame& one) {
        return one.last_command && one.last_command == games.front().last_command;
    };
    if (games.empty() || (games.size() > 1 && !std::ranges::all_of(games, is_of_one_command))) {
        return std::nullopt;
    }
    return std::ranges::max_element(games, {}, &PlayedGame::pipelines)->name;
}

} // namespace

bool is_program(const std::filesystem::directory_entry& file) {
    const std::string name = file.path().filename().string();
    try {
        std::array<char, 4> head{};
        platform::InputFile{file}.read_at(0, head.data(), head.size());
        const bool runs =
            (file.status().permissions() & std::filesystem::perms::owner_exec) != std::filesystem::perms::none;
        return runtime::is_windows_executable(name) ||
               (runs && ByteView{head.data(), head.size()} == "\177ELF" && name.find(".so") == std::string::npos);
    } catch (const Error&) {
        return false;
    }
}

config::Flags flags_for_game(config::Flags flags, const std::string& game) {
    flags.game = game;
    return flags;
}

runtime::SetupOptions without_translators(config::Flags flags) {
    return {.flags = std::move(flags),
            .unwanted_kinds = {PREHEAT_KIND_TRANSLATOR, PREHEAT_KIND_DEPLOYER, PREHEAT_KIND_CONTAINER}};
}

std::vector<std::string> known_games(const runtime::Setup& setup) {
    std::vector<std::string> names;
    for (const auto& [name, files] : runtime::cache_files_of_games(setup)) {
        names.push_back(name);
    }
    return names;
}

bool has_no_cache(const runtime::Setup& setup) {
    const config::Setting& backend = config::host_settings().cache_backend;
    const auto is_unreadable = [](const path& folder) {
        std::error_code error;
        const std::filesystem::directory_iterator listing{folder, error};
        return error && error != std::errc::no_such_file_or_directory;
    };
    return std::ranges::none_of(setup.cache_folders(), is_unreadable) && runtime::cache_bytes(setup) == 0 &&
           setup.config().text(backend) == backend.fallback;
}

WriteTimes write_times(std::span<const path> files) {
    WriteTimes times;
    for (const path& file : files) {
        std::error_code gone;
        times.insert(last_write_time(file, gone));
    }
    return times;
}

// It takes the times of the files, because the folder's time changes whenever the cache is opened.
CacheTimes cache_times(const runtime::Setup& setup) {
    CacheTimes times;
    for (const auto& [name, files] : runtime::cache_files_of_games(setup)) {
        times[name] = write_times(files);
    }
    return times;
}

bool has_one_name(std::span<const std::string> command, const config::Flags& flags, const runtime::Setup& setup) {
    const auto name = common_name(command, setup);
    return name && (config::emulator_of(*name) ||
                    config::Config{flags_for_game(flags, *name)}.list(config::host_settings().titles).empty());
}

std::optional<std::string> likely_game(std::span<const std::string> command, const config::Flags& flags,
                                       const runtime::Setup& setup) {
    const std::string program = runtime::name_of_executable(game_words(command).front());
    return as_named_by(command, common_name(command, setup).value_or(program), flags, setup);
}

std::vector<std::string> games_started_by(std::span<const std::string> command, const config::Flags& flags,
                                          const runtime::Setup& setup, const CacheTimes& before,
                                          const std::set<std::string>& known) {
    const auto common = common_name(command, setup);
    if (has_one_name(command, flags, setup)) {
        return known.contains(*common) ? std::vector<std::string>{} : std::vector{*common};
    }
    CacheTimes candidates;
    std::vector<std::string> named;
    for (const auto& [name, times] : cache_times(setup)) {
        const std::string program = config::emulator_of(name).value_or(name);
        if (const auto earlier = before.find(name); known.contains(name) || common.value_or(program) != program ||
                                                    (earlier != before.end() && earlier->second == times)) {
            continue;
        }
        if (runtime::is_dynamic_loader(program) || runtime::is_part_of_display(program)) {
            continue; // Preheat 1.0 has taken it for a game.
        }
        const auto by_words = as_named_by(command, program, flags, setup);
        if (by_words && by_words != program && name == program) {
            continue; // The command has started it only while its titles were not told apart.
        }
        candidates[name] = times;
        if (by_words == name || std::ranges::count(game_words(command), name, runtime::name_of_executable) != 0) {
            named.push_back(name);
        }
    }
    const std::set<std::string> started = games_with_launch(launch_name(command), candidates, flags, setup);
    return started.empty() && known.empty() ? named : std::vector(started.begin(), started.end());
}

void note_command(std::span<const std::string> command, store::Store& store) {
    runtime::note_last_command(store, launch_name(command));
    // The first may be a wrapper, such as env or gamemoderun.
    for (const std::string& word : command) {
        if (names_program(word)) {
            const std::string name = runtime::name_of_executable(word);
            runtime::note_other_name(store, name);
            runtime::note_other_name(store, path{name}.stem().string());
        }
    }
}

std::optional<std::string> game_with_other_name(const config::Flags& flags, const runtime::Setup& setup) try {
    if (!setup.config().game_was_named() || !has_no_cache(setup)) {
        return std::nullopt;
    }
    return game_among(played_games_where(flags, setup, [&](const std::string&, store::Store& store) {
        return runtime::has_other_name(store, setup.config().game());
    }));
} catch (const Error&) {
    return std::nullopt; // With no home there is no cache.
}

std::optional<std::string> game_with_files(const path& game_files, const config::Flags& flags,
                                           const runtime::Setup& setup) {
    std::error_code missing;
    const path place = canonical(game_files, missing);
    if (missing) {
        return std::nullopt;
    }
    if (auto id = steam_app_at(place)) {
        return id;
    }
    // A distribution puts the program in one place, and its data in a folder of its name or of the command's.
    const std::string folder = config::lower(place.filename().string());
    auto played = played_games_where(flags, setup, [&](const std::string& name, store::Store& store) {
        const auto is_there = [&](const auto& use) {
            return platform::starts_with_folder(use.second.executable, place);
        };
        const auto launch = runtime::last_launch(store);
        return launch && (folder == name || platform::starts_with_folder(launch->executable, place) ||
                          std::ranges::any_of(runtime::configuration_uses(store), is_there));
    });
    if (played.empty()) {
        played = played_games_where(flags, setup, [&](const std::string&, store::Store& store) {
            return runtime::has_other_name(store, folder);
        });
    }
    return played.empty() ? only_program_in(place) : game_among(played);
}

} // namespace preheat::launcher
