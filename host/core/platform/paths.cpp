#include "host/core/platform/paths.hpp"

#include "host/core/platform/part_for_32_bits.hpp"

#include <algorithm>
#include <array>

namespace preheat::platform {
namespace {

// Found as the library is loaded: the loader may know it by a relative path, and a game may change folder later.
const std::filesystem::path own_module = module_holding(&own_module);

} // namespace

std::optional<std::string> environment_variable(const std::string& name) {
    const auto value = exact_variable(name);
    return value == "" ? std::nullopt : value;
}

std::filesystem::path user_folder(UserFolder kind) {
    constexpr std::array variables{"XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"};
    const std::filesystem::path named = exact_variable(variables.at(static_cast<size_t>(kind))).value_or("");
    // XDG says to ignore a relative path.
    return named.is_absolute() ? named / "preheat" : default_user_folder(kind);
}

bool starts_with_folder(const std::filesystem::path& path, const std::filesystem::path& folder) {
    return std::ranges::mismatch(folder, path).in1 == folder.end();
}

std::filesystem::path install_folder() {
    return own_module.parent_path().parent_path();
}

std::filesystem::path install_plugin_folder() {
    if (own_module.empty()) {
        return own_module;
    }
    return is_32_bit_process ? install_folder() / part_for_32_bits::plugins : install_folder() / "lib" / "preheat";
}

bool part_for_32_bits::is_installed(const char* path) {
    std::error_code missing;
    return exists(install_folder() / path, missing);
}

} // namespace preheat::platform
