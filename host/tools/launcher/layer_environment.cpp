#include "host/tools/launcher/layer_environment.hpp"

#include "host/core/base/error.hpp"
#include "host/core/config/host_settings.hpp"
#include "host/core/config/typed_path.hpp"
#include "host/core/platform/layer_files.hpp"
#include "host/core/platform/paths.hpp"
#include "host/runtime/launches.hpp"
#include "host/tools/launcher/games.hpp"

#include <algorithm>

namespace preheat::launcher {
namespace {

using std::filesystem::path;

// Values are passed in their plain form, since the game may change folder.
void pass_on_flags(const config::Flags& flags, const runtime::Setup& setup, Variables& variables) {
    const config::Config& config = setup.config();
    if (!flags.game.empty()) {
        // `setup` may be that of a title, which each process tells from its own arguments.
        variables["PREHEAT_GAME"] = flags.game;
    }
    if (!flags.file.empty() || platform::environment_variable("PREHEAT_CONFIG")) {
        variables["PREHEAT_CONFIG"] = config.file().string();
    }
    for (const config::Setting& setting : setup.settings()) {
        if (config.value(setting).origin.outranks_ini()) {
            variables[config::variable_of(setting.name)] = config::typed_argument(setting, config.list(setting));
        }
    }
}

} // namespace

path layer_library() {
    return platform::install_folder() / platform::layer_library_path;
}

path layer_manifest() {
    return platform::install_folder() / platform::layer_manifest_path;
}

std::vector<path> folders_of_layer(const runtime::Setup& setup) {
    const config::Config& config = setup.config();
    std::vector<path> folders{platform::install_folder(), config.file().parent_path(), config.set_folder()};
    std::error_code missing;
    folders.push_back(canonical(config.file(), missing).parent_path());
    std::ranges::copy(config.list(config::host_settings().plugin_folders), std::back_inserter(folders));
    std::erase(folders, path{});
    std::ranges::sort(folders);
    folders.erase(std::ranges::unique(folders).begin(), folders.end());
    return folders;
}

Variables layer_variables(std::span<const std::string> command, const config::Flags& flags,
                          const runtime::Setup& setup) {
    Variables variables{{layer_on_variable, "1"},
                        {platform::layer_library_variable, layer_library().string()},
                        {runtime::launch_variable, launch_name(command)},
                        share_with_container(folders_of_layer(setup), Access::read)};
    variables.merge(platform::variables_to_find_layer());
    pass_on_flags(flags, setup, variables);
    return variables;
}

Variables cache_variables(const runtime::Setup& setup) try {
    // The container gets only a folder that exists.
    std::vector<path> folders = setup.cache_folders();
    for (path& folder : folders) {
        folder = folder.parent_path();
        std::error_code ignored;
        create_directories(folder, ignored);
    }
    return {share_with_container(folders, Access::write)};
} catch (const Error&) {
    return {}; // With no home there is no cache.
}

} // namespace preheat::launcher
