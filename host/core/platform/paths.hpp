#pragma once
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace preheat::platform {

// An empty variable counts as unset.
std::optional<std::string> environment_variable(const std::string& name);
// This tells an empty one from an unset one.
std::optional<std::string> exact_variable(const std::string& name);

// The path is empty if the user has no home.
std::filesystem::path home_folder();
// Lists the folders in which Steam may be installed.
std::vector<std::filesystem::path> steam_installs();

enum class UserFolder { config, cache, data, state };
// Returns the user's folder for Preheat. XDG's variables count on Windows too, so that one script moves these folders
// on every system. The path is empty if the user has no home.
std::filesystem::path user_folder(UserFolder kind);
// Returns the folder that is used if no variable names one.
std::filesystem::path default_user_folder(UserFolder kind);

// Returns whether `path` starts with all the parts of `folder`. It does not look at the disk.
bool starts_with_folder(const std::filesystem::path& path, const std::filesystem::path& folder);
// Returns true for a folder that the system or the desktop has given a purpose: the system's own folders, the root of a
// mount, a folder for everybody's temporary files, or one of the user's such as Downloads. `real` has no links.
bool is_special_folder(const std::filesystem::path& real);

// Makes a path absolute. As far as it exists, every link is resolved, and it gets the spelling that it has on disk.
std::filesystem::path resolved_path(const std::filesystem::path& path, std::error_code& error);

// Returns the program or shared library whose code or data is at `address`.
std::filesystem::path module_holding(const void* address);
std::filesystem::path own_program();
// Returns the parent of the "bin" or "lib" that this program or library is in.
std::filesystem::path install_folder();
// Returns the folder of the plugins that are installed with this program or library.
std::filesystem::path install_plugin_folder();

// Lists the shared libraries that this program and `plugins` need, however indirectly, by the name that is asked for.
// Those of the compiler and the C library are left out: they belong to the system, and its drivers need its own. Throws
// an Error if a plugin does not load.
std::map<std::string, std::filesystem::path> libraries_to_carry(const std::vector<std::filesystem::path>& plugins);

} // namespace preheat::platform
