#include "host/cli/games.hpp"

#include "host/base/error.hpp"
#include "host/base/packing.hpp"
#include "host/cli/output.hpp"
#include "host/config/host_settings.hpp"
#include "host/config/words.hpp"
#include "host/game/cache_files.hpp"
#include "host/game/launches.hpp"
#include "host/game/open_cache.hpp"
#include "host/platform/files.hpp"
#include "host/platform/process_tree.hpp"

#include <algorithm>
#include <iomanip>
#include <sstream>

namespace preheat::cli {
namespace {

using std::filesystem::path;

constexpr uint64_t max_manifest_bytes = 1 << 20;

Call naming(Call call, const std::string& game) {
    call.flags.game = game;
    return call;
}

// A cache that cannot be read is no one's.
bool cache_says(const Call& call, const std::string& name, const std::function<bool(store::Store&)>& question) {
    try {
        const NamedCall named{call, name};
        store::Store store{game::open_local_cache(named.setup), named.setup.log()};
        return question(store);
    } catch (const std::exception&) {
        return false;
    }
}

bool lies_in(const path& inner, const path& outer) {
    return std::ranges::mismatch(outer, inner).in1 == outer.end();
}

// A library has steamapps/common/FOLDER, and steamapps/appmanifest_ID.acf with "installdir" "FOLDER".
std::optional<std::string> steam_game_at(path place) {
    while (place.has_relative_path() && place.parent_path().filename() != "common") {
        place = place.parent_path();
    }
    std::error_code missing;
    for (const path& file : std::filesystem::directory_iterator{place.parent_path().parent_path(), missing}) {
        const std::string stem = file.stem().string();
        if (place.has_relative_path() && stem.starts_with("appmanifest_") && file.extension() == ".acf") {
            std::istringstream words{platform::read_file(file, max_manifest_bytes)};
            for (std::string key, word; words >> std::quoted(word); key = word) {
                if (key == "installdir" && word == place.filename()) {
                    return stem.substr(stem.find('_') + 1);
                }
            }
        }
    }
    return std::nullopt;
}

bool is_program(const std::filesystem::directory_entry& file) {
    const std::string name = file.path().filename().string();
    try {
        std::array<char, 4> head{};
        platform::InputFile{file}.read_at(0, head.data(), head.size());
        const bool runs =
            (file.status().permissions() & std::filesystem::perms::owner_exec) != std::filesystem::perms::none;
        return game::is_windows_executable(name) ||
               (runs && ByteView{head.data(), head.size()} == "\177ELF" && name.find(".so") == std::string::npos);
    } catch (const Error&) {
        return false;
    }
}

std::optional<std::string> only(std::vector<std::string> names) {
    return names.size() == 1 ? std::optional{std::move(names.front())} : std::nullopt;
}

std::optional<std::string> only_program_in(const path& folder) {
    std::vector<std::string> names;
    std::error_code no_folder;
    for (const auto& file : std::filesystem::directory_iterator{folder, no_folder}) {
        if (is_program(file)) {
            names.push_back(game::name_of_executable(file.path().string()));
        }
    }
    return only(std::move(names));
}

} // namespace

NamedCall::NamedCall(Call given, const std::string& game) : call(naming(std::move(given), game)), setup({call.flags}) {}

void NamedCall::start_log() {
    setup.start_log([](Log::Level, const std::string& line) { remark(line); });
}

std::vector<std::string> known_games(const game::Setup& setup) {
    std::vector<std::string> names;
    for (const auto& [name, bytes] : game::cache_bytes_of_games(setup.cache_folder().parent_path())) {
        names.push_back(name);
    }
    return names;
}

bool has_no_cache(const game::Setup& setup) {
    const config::Setting& backend = config::host_settings().cache_backend;
    std::error_code error;
    const std::filesystem::directory_iterator listing{setup.cache_folder(), error};
    const bool is_unreadable = error && error != std::errc::no_such_file_or_directory;
    return !is_unreadable && game::cache_bytes(setup.cache_folder()) == 0 &&
           setup.config().text(backend) == backend.fallback;
}

std::string launch_name(std::span<const std::string> command) {
    const std::string& program = command.front();
    std::error_code missing;
    const path file =
        path{program}.has_parent_path() ? path{program} : platform::find_on_search_path(program).value_or("");
    return hash_of(canonical(file, missing).string(), command.subspan(1), game::steam_app_id()).hex();
}

// By its files, for the folder changes whenever the cache is so much as looked into.
CacheTimes cache_times(const game::Setup& setup) {
    CacheTimes times;
    for (const std::string& name : known_games(setup)) {
        std::error_code gone;
        for (const auto& file : std::filesystem::directory_iterator{setup.cache_folder().parent_path() / name, gone}) {
            times[name].insert(file.last_write_time(gone));
        }
    }
    return times;
}

std::optional<std::string> game_started_by(const Call& call, const game::Setup& setup, const CacheTimes& before) {
    if (setup.config().game_was_named()) {
        return setup.config().game();
    }
    if (auto id = game::steam_app_id()) {
        return id;
    }
    std::vector<std::string> games;
    for (const auto& [name, times] : cache_times(setup)) {
        if (const auto earlier = before.find(name); earlier == before.end() || earlier->second != times) {
            games.push_back(name);
        }
    }
    // Those that the words name go first, so that few caches are opened.
    const auto is_named = [&](const std::string& name) {
        return std::ranges::count(call.command, name, game::name_of_executable) != 0;
    };
    std::ranges::stable_partition(games, is_named);
    const std::string launch = launch_name(call.command);
    const auto started = std::ranges::find_if(games, [&](const std::string& name) {
        return cache_says(call, name, [&](store::Store& store) { return game::was_started_by(store, launch); });
    });
    if (started != games.end()) {
        return *started;
    }
    return !games.empty() && is_named(games.front()) ? std::optional{games.front()} : std::nullopt;
}

std::optional<std::string> game_with_files(const Call& call, const game::Setup& setup) {
    std::error_code missing;
    const path place = canonical(call.paths.front(), missing);
    if (missing) {
        return std::nullopt;
    }
    if (auto id = steam_game_at(place)) {
        return id;
    }
    std::vector<std::string> played = known_games(setup);
    std::erase_if(played, [&](const std::string& name) {
        return !cache_says(call, name, [&](store::Store& store) {
            const auto launch = game::last_launch(store);
            // A distribution puts the program in one place, and its data in a folder of its name.
            return launch && (lies_in(launch->executable, place) || config::lower(place.filename().string()) == name);
        });
    });
    return played.empty() ? only_program_in(place) : only(std::move(played));
}

} // namespace preheat::cli
