#include "host/tools/launcher/game_folder.hpp"

#include "host/core/config/words.hpp"
#include "host/core/platform/paths.hpp"
#include "host/runtime/launches.hpp"
#include "host/shaders/scan/bounds.hpp"
#include "host/tools/launcher/games.hpp"
#include "host/tools/launcher/steam.hpp"

#include <algorithm>
#include <array>

namespace preheat::launcher {
namespace {

namespace fs = std::filesystem;

// The names in these lists are as plain_name() gives them.
constexpr std::array folders_of_programs{"bin",    "bin32",    "bin64", "binaries", "linux", "linux64", "release",
                                         "retail", "shipping", "win32", "win64",    "x64",   "x86",     "x8664"};
constexpr std::array folders_of_many_things{"app",       "applications", "apps",      "common",       "desktop",
                                            "documents", "download",     "downloads", "drivec",       "game",
                                            "games",     "goggames",     "library",   "programfiles", "programfilesx86",
                                            "programs",  "software",     "steam",     "steamapps",    "steamlibrary",
                                            "system32",  "syswow64",     "temp",      "tmp",          "users",
                                            "windows"};
// They run what lies elsewhere. A version may follow the name.
constexpr std::array interpreters{"bash",   "box",    "bun",     "deno",   "dotnet",    "electron", "godot",
                                  "godotv", "java",   "javaw",   "julia",  "ldlinuxx",  "love",     "lua",
                                  "luajit", "mono",   "node",    "nodejs", "perl",      "php",      "proton",
                                  "pypy",   "python", "pythonw", "racket", "retroarch", "ruby",     "sh"};

constexpr size_t min_shared_letters = 4;
constexpr int max_folders_climbed = 3;
constexpr size_t max_entries_compared = 10'000;

// "halflife2" for "Half-Life 2".
std::string plain_name(const fs::path& name) {
    std::string plain = config::lower(name.string());
    std::erase_if(plain, [](unsigned char letter) { return letter < 0x80 && std::isalnum(letter) == 0; });
    return plain;
}

template <size_t size> bool is_one_of(std::string_view name, const std::array<const char*, size>& names) {
    return std::ranges::count(names, name) != 0;
}

bool is_interpreter(const fs::path& executable) {
    const std::string name = plain_name(executable.stem());
    return runtime::is_wine(executable) || is_one_of(name.substr(0, name.find_first_of("0123456789")), interpreters);
}

// One name may go on where the other ends, as "Hill-1.2" and "HillGame-Win64-Shipping.exe" do for "Hill".
bool is_named_after(const fs::path& folder, const fs::path& executable) {
    const std::string one = plain_name(folder.filename());
    const std::string other = plain_name(executable.stem());
    const size_t shared = std::min(one.size(), other.size());
    return shared != 0 && one.compare(0, shared, other, 0, shared) == 0 &&
           (shared >= min_shared_letters || one == other);
}

// Looks in `place` and in its folders of programs for a program that is named after `game`.
bool holds_program_of(const fs::path& game, const fs::path& place, int depth, size_t& entries) {
    std::error_code unreadable;
    for (const fs::directory_entry& entry : fs::directory_iterator{place, unreadable}) {
        if (++entries > max_entries_compared) {
            return false;
        }
        if ((is_named_after(game, entry.path()) && is_program(entry)) ||
            (depth != max_folders_climbed && is_one_of(plain_name(entry.path().filename()), folders_of_programs) &&
             holds_program_of(game, entry.path(), depth + 1, entries))) {
            return true;
        }
    }
    return false;
}

// Such a folder has several subfolders, each with a program that is named after it. One that is too large to tell
// counts too.
bool holds_several_games(const fs::path& folder) {
    size_t games = 0;
    size_t entries = 0;
    std::error_code unreadable;
    for (const fs::path& subfolder : fs::directory_iterator{folder, unreadable}) {
        games += holds_program_of(subfolder, subfolder, 0, entries) ? 1 : 0;
        if (games > 1 || entries > max_entries_compared) {
            return true;
        }
    }
    return false;
}

bool may_be_a_games_own(const fs::path& folder) {
    scan::Bounds bounds;
    bounds.add(folder);
    const fs::path home = platform::home_folder();
    return !folder.empty() && !folder.filename().string().starts_with('.') &&
           (home.empty() || !bounds.contain(scan::real_location(home))) &&
           !is_one_of(plain_name(folder.filename()), folders_of_many_things) && !platform::is_special_folder(folder);
}

// Wine's own programs are in such a folder of the prefix.
bool is_in_windows_folder(const fs::path& executable) {
    return config::lower(executable.generic_string()).find("/drive_c/windows/") != std::string::npos;
}

std::optional<fs::path> folder_named_after(const fs::path& executable) {
    fs::path folder = executable.parent_path();
    for (int climbed = 0; climbed != max_folders_climbed; ++climbed) {
        folder = is_one_of(plain_name(folder.filename()), folders_of_programs) ? folder.parent_path() : folder;
    }
    const bool is_own = is_named_after(folder, executable) && !is_interpreter(executable) &&
                        !is_in_windows_folder(executable) && may_be_a_games_own(folder) && !holds_several_games(folder);
    return is_own ? std::optional{folder} : std::nullopt;
}

// Heroic says where it has installed a game from a store. For any other it only repeats the executable's folder.
std::optional<fs::path> folder_from_heroic(const fs::path& executable) {
    constexpr std::array stores{"gog", "legendary", "nile"};
    const auto installed = platform::environment_variable("STEAM_COMPAT_INSTALL_PATH");
    if (!installed || !is_one_of(platform::environment_variable("HEROIC_APP_RUNNER").value_or(""), stores)) {
        return std::nullopt;
    }
    const fs::path folder = scan::real_location(*installed);
    const bool is_own = platform::starts_with_folder(executable, folder) && may_be_a_games_own(folder);
    return is_own ? std::optional{folder} : std::nullopt;
}

} // namespace

std::optional<fs::path> own_folder_of_game(const fs::path& executable) {
    std::error_code missing;
    const fs::path real =
        executable.is_absolute() && is_regular_file(executable, missing) ? scan::real_location(executable) : fs::path{};
    for (const auto& app_id : {real.empty() ? std::nullopt : steam_app_at(real), runtime::steam_app_id()}) {
        if (const auto installed = app_id ? steam_game_folder(*app_id, real) : std::nullopt) {
            const fs::path folder = scan::real_location(*installed);
            return may_be_a_games_own(folder) ? std::optional{folder} : std::nullopt;
        }
    }
    if (real.empty()) {
        return std::nullopt;
    }
    if (auto folder = folder_from_heroic(real)) {
        return folder;
    }
    return folder_named_after(real);
}

} // namespace preheat::launcher
