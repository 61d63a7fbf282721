// Tells an emulator's titles apart by its arguments. A title is a game of its own, named "EMULATOR@TITLE".
#pragma once
#include "host/core/config/config.hpp"

namespace preheat::config {

// Returns "dolphin-emu" for "dolphin-emu@pong", and nothing for a game that is no title.
std::optional<std::string> emulator_of(std::string_view game);

// Throws an Error that gives the cause, unless it can be an item of preheat.titles.
void require_title_pattern(std::string_view pattern);

// Returns the name of the title that the game of `config` runs with this command line, whose first word is the program.
// If preheat.titles finds none there, or the game is a title already, it returns the game's own name.
std::string game_with_title(const Config& config, std::span<const std::string> command);

} // namespace preheat::config
