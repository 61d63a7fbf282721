#include "host/platform/paths.hpp"

#include <dlfcn.h>
#include <link.h>

#include <cstdlib>

namespace preheat::platform {
namespace {

std::filesystem::path xdg_folder(const std::string& variable, const char* under_home) {
    // XDG says to ignore a relative path.
    if (const auto folder = environment_variable(variable); folder && folder->starts_with('/')) {
        return std::filesystem::path{*folder} / "preheat";
    }
    const auto home = environment_variable("HOME");
    return home ? std::filesystem::path{*home} / under_home / "preheat" : std::filesystem::path{};
}

// Found as the library is loaded: the loader may know it by a relative path, and a game may change folder later.
const std::filesystem::path own_module = module_holding(&own_module);

} // namespace

std::optional<std::string> environment_variable(const std::string& name) {
    const char* value = std::getenv(name.c_str());
    return value != nullptr && *value != '\0' ? std::optional<std::string>{value} : std::nullopt;
}

std::filesystem::path user_config_folder() {
    return xdg_folder("XDG_CONFIG_HOME", ".config");
}

std::filesystem::path user_cache_folder() {
    return xdg_folder("XDG_CACHE_HOME", ".cache");
}

std::filesystem::path user_data_folder() {
    return xdg_folder("XDG_DATA_HOME", ".local/share");
}

std::filesystem::path user_state_folder() {
    return xdg_folder("XDG_STATE_HOME", ".local/state");
}

std::filesystem::path module_holding(const void* address) {
    Dl_info info;
    link_map* module = nullptr;
    dladdr1(address, &info, reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP);
    std::error_code ignored;
    // The program itself has no name in the loader's list.
    return module != nullptr && *module->l_name != '\0' ? std::filesystem::canonical(module->l_name, ignored)
                                                        : own_program();
}

std::filesystem::path own_program() {
    std::error_code ignored;
    return std::filesystem::read_symlink("/proc/self/exe", ignored);
}

std::filesystem::path install_plugin_folder() {
    return own_module.empty() ? own_module : own_module.parent_path().parent_path() / "lib" / "preheat";
}

} // namespace preheat::platform
