// A launcher starts `run` as it would the game, with the layers and preloaded libraries that are meant for the game.
#pragma once
#include "host/core/platform/child_process.hpp"

namespace preheat::launcher {

// Returns the changes that keep those tools out of a process of Preheat's own. Steam's Fossilize layer would put a
// worker's pipelines into archives that it shares with other players. GameMode would raise a worker's priority, and an
// overlay or a recorder would take it for the game.
platform::VariableChanges without_games_tools();

} // namespace preheat::launcher
