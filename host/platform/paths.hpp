#pragma once
#include <filesystem>
#include <optional>
#include <string>

namespace preheat::platform {

// An empty variable counts as unset.
std::optional<std::string> environment_variable(const std::string& name);

// The user's folders for Preheat, after XDG. Empty if the user has no home.
std::filesystem::path user_config_folder();
std::filesystem::path user_cache_folder();
std::filesystem::path user_data_folder();
std::filesystem::path user_state_folder();

// The program or shared library whose code or data is at `address`.
std::filesystem::path module_holding(const void* address);
std::filesystem::path own_program();
// The plugins installed with this program or library.
std::filesystem::path install_plugin_folder();

} // namespace preheat::platform
