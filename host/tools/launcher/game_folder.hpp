#pragma once
#include <filesystem>
#include <optional>

namespace preheat::launcher {

// Returns the folder that plainly holds one game and nothing else, with every link resolved, or nothing if there is any
// doubt. `executable` is the program in which the layer saw the game's device, so scripts, wrappers and Wine have been
// seen through. docs/predictions.md has the rules.
std::optional<std::filesystem::path> own_folder_of_game(const std::filesystem::path& executable);

} // namespace preheat::launcher
