// What the layer notes of an unmodified game, so that the command can tell which game is meant.
#pragma once
#include "host/core/plugins/selected_policies.hpp"
#include "host/core/store/store.hpp"

#include <filesystem>

namespace preheat::runtime {

// `preheat run` puts a name for its command line there.
inline constexpr const char* launch_variable = "PREHEAT_LAUNCH";

struct Launch {
    std::string executable; // Under Wine, the Windows one, as a path of this system if it has one.
    Hash device_key;
    std::map<std::string, uint64_t> not_recorded; // In that run, by cause.
};

std::optional<Launch> last_launch(store::Store& store);
void note_launch(store::Store& store, const Launch& launch);

// This key is in the cache of each game that such a command has started.
store::Key started_by_key(std::string_view launch_name);
void note_started_by(store::Store& store, std::string_view launch_name);

// The launch name of the last `preheat run` that started the game.
std::optional<std::string> last_command(store::Store& store);
void note_last_command(store::Store& store, const std::string& launch_name);

// A name by which a player may know the game, such as that of the script which starts it.
bool has_other_name(store::Store& store, std::string_view name);
void note_other_name(store::Store& store, std::string_view name);

// Whether a play has shown that the program with this file name schedules its compiles on threads of its own.
bool schedules_compiles(store::Store& store, std::string_view executable);
void note_schedules_compiles(store::Store& store, std::string_view executable);

// Returns the draw policy that the player has chosen. Neither a scheduler nor a plugin set may choose that draws are
// left out.
std::string draw_policy_under_layer(const plugins::SelectedPolicies& choice);

bool is_steam_app_id(std::string_view text);
// Steam's app id, if this process runs under Steam as one of its games.
std::optional<std::string> steam_app_id();
// "game.exe" for "C:\Games\Game.exe".
std::string name_of_executable(std::string_view path);
bool is_windows_executable(std::string_view path);
// Whether `program` is ld.so, by any of its names.
bool is_dynamic_loader(std::string_view program);
// Returns "game --fast" for "ld.so --library-path lib game --fast", and any other command as it is.
std::span<const std::string> without_dynamic_loader(std::span<const std::string> command);
// Whether `program` only shows a game, as gamescope does. It may use Vulkan for that, but is no game.
bool is_part_of_display(std::string_view program);
// Whether a process that runs `program` is one of Wine's.
bool is_wine(const std::filesystem::path& program);
// Returns this system's path for a Windows path in the Wine prefix of this process.
std::string path_outside_wine(std::string path);
// Returns Launch::executable for a process that runs `program` with these arguments.
std::string executable_of(const std::filesystem::path& program, std::span<const std::string> arguments);

} // namespace preheat::runtime
