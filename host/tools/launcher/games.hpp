// Finds out which game is meant when none is named. The layer names one by Steam's app id, else by its executable,
// and adds the title that an emulator runs. `flags` are always those from which `setup` was made.
#pragma once
#include "host/core/store/store.hpp"
#include "host/runtime/setup.hpp"
#include "host/tools/launcher/command_words.hpp"

#include <map>
#include <set>

namespace preheat::launcher {

// Returns the flags as if they had named `game`.
config::Flags flags_for_game(config::Flags flags, const std::string& game);

// A Setup with these loads no translator and no deployer, which would take most of its time.
runtime::SetupOptions without_translators(config::Flags flags);

// Returns true for an executable of this system or of Windows, and false for a script or a shared library.
bool is_program(const std::filesystem::directory_entry& file);

// Lists the games that have a cache.
std::vector<std::string> known_games(const runtime::Setup& setup);

// If this returns true, opening the default cache would create it. Another backend may have one without any file.
bool has_no_cache(const runtime::Setup& setup);

// A clock may be set back, so these are only ever compared for equality.
using WriteTimes = std::set<std::filesystem::file_time_type>;
WriteTimes write_times(std::span<const std::filesystem::path> files);
// When each game's cache was last written.
using CacheTimes = std::map<std::string, WriteTimes>;
CacheTimes cache_times(const runtime::Setup& setup);
// Whether the layer gives every process that `run` starts the same name.
bool has_one_name(std::span<const std::string> command, const config::Flags& flags, const runtime::Setup& setup);
// Returns the name that the layer is likely to give the game, judging only by the command's words. Unless
// has_one_name() is true, the game may have another. Returns nothing if the program cannot be a game's name.
std::optional<std::string> likely_game(std::span<const std::string> command, const config::Flags& flags,
                                       const runtime::Setup& setup);
// Lists the games that `command` starts, by what it started before or else by its words, without those that are
// `known`. A cache that is still as in `before` is not looked into.
std::vector<std::string> games_started_by(std::span<const std::string> command, const config::Flags& flags,
                                          const runtime::Setup& setup, const CacheTimes& before,
                                          const std::set<std::string>& known);
// Makes the programs in `command` other names of the game whose cache this is.
void note_command(std::span<const std::string> command, store::Store& store);

// Returns the played game that the game of `setup` is another name for, or nothing if that name has a cache of its own.
std::optional<std::string> game_with_other_name(const config::Flags& flags, const runtime::Setup& setup);
// Returns the game whose files are at `game_files`.
std::optional<std::string> game_with_files(const std::filesystem::path& game_files, const config::Flags& flags,
                                           const runtime::Setup& setup);

} // namespace preheat::launcher
