// What Preheat knows of Steam: its libraries and its container. The app id of a running game is in
// runtime/launches.hpp, because the layer needs it too.
#pragma once
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace preheat::launcher {

using Variables = std::map<std::string, std::string>;

// Lists the folders in which Steam keeps the Fossilize archives of one game, in all of the user's libraries. Throws an
// Error that says where it looked if there is none.
std::vector<std::filesystem::path> steam_archive_folders(const std::string& app_id);
// Returns the app id of the installed game whose folder `place` is or lies in.
std::optional<std::string> steam_app_at(std::filesystem::path place);
// Returns the name that Steam shows for an installed game. It looks where steam_game_folder() does.
std::optional<std::string> steam_game_name(const std::string& app_id, const std::filesystem::path& place);
// Returns where that game is installed, in the user's libraries or in one that `place` lies in. Proton and Steam's
// runtimes are no games.
std::optional<std::filesystem::path> steam_game_folder(const std::string& app_id, const std::filesystem::path& place);

// Steam's container has its own /usr and /etc, and its list of other folders has ':' between them.
bool can_enter_container(const std::filesystem::path& folder);
enum class Access { read, write };
// Returns the variable that lets a game in the container see those of `folders` that exist.
Variables::value_type share_with_container(std::span<const std::filesystem::path> folders, Access access);

} // namespace preheat::launcher
