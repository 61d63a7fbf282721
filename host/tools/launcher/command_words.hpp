// Reads the command that a launcher has built. The game's own words come after those of wrappers such as env,
// gamemoderun, gamescope, ld.so, Wine, Proton and umu. A command has at least one word.
#pragma once
#include <filesystem>
#include <optional>
#include <span>
#include <string>

namespace preheat::launcher {

// Returns whether a word of a command names a program, be it the game or a wrapper, and is no other argument.
bool names_program(const std::string& word);

// Returns the words from the first program on that is not known to be a wrapper. It may still be a script.
std::span<const std::string> game_words(std::span<const std::string> command);

// Returns the Steam app id that the game's processes will have.
std::optional<std::string> app_id_of(std::span<const std::string> command);

// The name is equal for command lines that start the same file with the same arguments, apart from those that a
// launcher makes anew for each start.
std::string launch_name(std::span<const std::string> command);

} // namespace preheat::launcher
