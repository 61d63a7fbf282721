// The settings without which nothing that is compiled from an embedding game's files fits its pipelines. Only a play
// can show that, and the percentage does not.
#pragma once
#include "host/runtime/game.hpp"

namespace preheat::launcher {

// Returns the names of those that are off, and that play has shown should be on.
std::vector<std::string> advised_settings(runtime::Game& game, const runtime::Setup& setup);

// These take a result that is not empty.

// "The game has its own pipeline layouts, so ..."
std::string advice_text(std::span<const std::string> settings);
// "Run `preheat config set ...`, and precompile again."
std::string advice_remedy(std::span<const std::string> settings, std::string_view game);
// "preheat config set SETTING on --game GAME"
std::string command_to_turn_on(std::string_view setting, std::string_view game);

} // namespace preheat::launcher
