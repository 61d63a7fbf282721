#include "host/tools/launcher/command_words.hpp"

#include "host/core/base/packing.hpp"
#include "host/core/platform/child_process.hpp"
#include "host/core/platform/paths.hpp"
#include "host/runtime/launches.hpp"

#include <algorithm>
#include <array>

namespace preheat::launcher {
namespace {

using std::filesystem::path;
using Words = std::span<const std::string>;

// These run the first of their arguments that is a program.
constexpr std::array plain_wrappers{"env",     "game-performance", "gamemoderun", "ionice",    "mangohud", "nice",
                                    "nohup",   "obs-gamecapture",  "prime-run",   "primusrun", "setsid",   "strangle",
                                    "taskset", "obs-vkcapture",    "optirun"};
// These run what follows "--". All but the first are Steam's.
constexpr std::array wrappers_with_dashes{"gamescope", "_v2-entry-point", "reaper", "steam-launch-wrapper"};
constexpr std::array names_of_umu{"umu-run", "umu_run.py"};
// Like Wine and umu, these run the first of their arguments that is a Windows program. Bottles has a WineBridge.exe,
// and Heroic an EpicGamesLauncher.exe that only starts its arguments.
constexpr std::array windows_wrappers{"proton", "start.exe", "explorer.exe", "winebridge.exe", "epicgameslauncher.exe"};

// Legendary passes a new password to each start, and Bottles gives each virtual desktop a random name.
constexpr std::array changing_arguments{"-AUTH_PASSWORD=", "/desktop="};

template <size_t size> bool is_one_of(const std::string& program, const std::array<const char*, size>& names) {
    return std::ranges::count(names, runtime::name_of_executable(program)) != 0;
}

// Returns an empty path if a shell would find no such program.
path program_named(const std::string& word) {
    std::error_code missing;
    return canonical(path{word}.has_parent_path() ? path{word} : platform::find_on_search_path(word).value_or(""),
                     missing);
}

Words from_first_program(Words arguments) {
    for (size_t at = 0; at != arguments.size(); ++at) {
        if (arguments[at] == "-u" || arguments[at] == "--unset") {
            at += at + 1 != arguments.size() ? 1 : 0; // A variable's name follows, and may be a program's too.
        } else if (names_program(arguments[at])) {
            return arguments.subspan(at);
        }
    }
    return {};
}

// Returns no words if the program is no wrapper, or if they do not say what it runs.
Words wrapped_command(Words command) {
    const std::string& program = command.front();
    const Words arguments = command.subspan(1);
    if (runtime::is_dynamic_loader(program)) {
        return runtime::without_dynamic_loader(command);
    }
    if (runtime::is_wine(program) || is_one_of(program, names_of_umu) || is_one_of(program, windows_wrappers)) {
        return {std::ranges::find_if(arguments, runtime::is_windows_executable), arguments.end()};
    }
    if (is_one_of(program, wrappers_with_dashes)) {
        const auto dashes = std::ranges::find(arguments, "--");
        return dashes != arguments.end() ? Words{dashes + 1, arguments.end()} : from_first_program(arguments);
    }
    return is_one_of(program, plain_wrappers) ? from_first_program(arguments) : Words{};
}

} // namespace

bool names_program(const std::string& word) {
    std::error_code missing;
    const std::filesystem::file_status file = status(program_named(word), missing);
    const bool runs = (file.permissions() & std::filesystem::perms::owner_exec) != std::filesystem::perms::none;
    return is_regular_file(file) && (runs || runtime::is_windows_executable(word));
}

Words game_words(Words command) {
    for (Words inner = wrapped_command(command); !inner.empty(); inner = wrapped_command(command)) {
        command = inner;
    }
    return command;
}

// umu replaces SteamAppId with what follows "umu-" in GAMEID, or in the file that --config names.
std::optional<std::string> app_id_of(Words command) {
    const auto umu = std::ranges::find_if(command, [](const auto& word) { return is_one_of(word, names_of_umu); });
    if (umu == command.end()) {
        return runtime::steam_app_id();
    }
    constexpr std::string_view assignment = "GAMEID=";
    constexpr std::string_view prefix = "umu-";
    std::string game_id = platform::environment_variable("GAMEID").value_or("");
    for (const std::string& word : Words{command.begin(), umu}) {
        if (word.starts_with(assignment)) {
            game_id = word.substr(assignment.size());
        }
    }
    const bool has_config = umu + 1 != command.end() && umu[1].starts_with("--config");
    const std::string id = !has_config && game_id.starts_with(prefix) ? game_id.substr(prefix.size()) : "";
    return runtime::is_steam_app_id(id) ? std::optional{id} : std::nullopt;
}

std::string launch_name(Words command) {
    std::vector<std::string> arguments{command.begin() + 1, command.end()};
    std::erase_if(arguments, [](const std::string& word) {
        return std::ranges::any_of(changing_arguments, [&](const char* start) { return word.starts_with(start); });
    });
    return hash_of(program_named(command.front()).string(), Words{arguments}, runtime::steam_app_id()).hex();
}

} // namespace preheat::launcher
