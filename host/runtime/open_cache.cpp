#include "host/runtime/open_cache.hpp"

#include "host/core/base/error.hpp"
#include "host/core/config/host_settings.hpp"
#include "host/runtime/cache_files.hpp"
#include "host/runtime/split_cache.hpp"

namespace preheat::runtime {
namespace {

using config::host_settings;

std::string chosen(const Setup& setup, const config::Setting& setting) {
    return setup.config().text(config::find_setting(setup.settings(), setting.name));
}

const plugins::Plugin& plugin_for(const Setup& setup, const config::Setting& setting) {
    const std::string name = chosen(setup, setting);
    const plugins::Plugin* plugin = setup.plugin_list().find(PREHEAT_KIND_CACHE, name);
    if (plugin == nullptr) {
        refuse("{}: no cache plugin named \"{}\" is installed", setting.name, name);
    }
    return *plugin;
}

void tell_of_damage(const Setup& setup, const std::set<std::filesystem::path>& set_aside_before) {
    std::set<std::filesystem::path> folders;
    for (const std::filesystem::path& file : files_set_aside(setup)) {
        if (!set_aside_before.contains(file) && folders.insert(file.parent_path()).second) {
            setup.log().warn(
                "{}: the cache was damaged and is set aside here. What could be read is kept{}.", file.string(),
                file.parent_path() == setup.cache_folder()
                    ? ", but driver data must be built again, and `preheat precompile` needs its paths again"
                    : "");
        }
    }
}

std::unique_ptr<store::Backend> with_recordings(store::Backend cache, const Setup& setup,
                                                const plugins::Plugin& plugin) {
    std::optional<store::Backend> recordings;
    try {
        if (setup.recordings_folder() != setup.cache_folder()) {
            recordings.emplace(plugin, setup.config(), setup.recordings_folder());
        }
    } catch (const Error& error) {
        // The folder cannot be made in a sandbox that hides the user's data folder.
        if (std::error_code ignored; exists(setup.recordings_folder(), ignored)) {
            throw;
        }
        setup.log().warn("Recordings stay in {} until they can be moved: {}", setup.cache_folder().string(),
                         error.what());
    }
    if (!recordings) {
        return std::make_unique<store::Backend>(std::move(cache));
    }
    auto split = std::make_unique<SplitCache>(std::move(cache), std::move(*recordings));
    try {
        split->migrate();
    } catch (const Error& error) {
        setup.log().warn("Some recordings stay in {} until they can be moved: {}", setup.cache_folder().string(),
                         error.what());
    }
    return split;
}

} // namespace

std::unique_ptr<store::Backend> open_local_cache(const Setup& setup) {
    const plugins::Plugin& plugin = plugin_for(setup, host_settings().cache_backend);
    const auto set_aside = files_set_aside(setup);
    store::Backend cache{plugin, setup.config(), setup.cache_folder()};
    if (!cache.serves(store::tables::pipelines)) {
        refuse("cache.backend: \"{0}\" keeps only what machines can share, and not the driver's data or what play "
               "records. Set cache.shared = {0} instead.",
               plugin.name);
    }
    auto whole = with_recordings(std::move(cache), setup, plugin);
    tell_of_damage(setup, set_aside);
    return whole;
}

std::unique_ptr<store::Backend> open_cache(const Setup& setup) {
    auto cache = open_local_cache(setup);
    if (chosen(setup, host_settings().cache_shared).empty()) {
        return cache;
    }
    const plugins::Plugin& plugin = plugin_for(setup, host_settings().cache_shared);
    if (plugin.name == chosen(setup, host_settings().cache_backend)) {
        refuse("cache.shared: \"{}\" is the local cache already, by cache.backend", plugin.name);
    }
    try {
        cache->set_shared(std::make_unique<store::Backend>(plugin, setup.config(), setup.cache_folder()));
    } catch (const Error& error) {
        refuse("cache.shared: {}", error.what());
    }
    return cache;
}

} // namespace preheat::runtime
