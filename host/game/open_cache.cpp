#include "host/game/open_cache.hpp"

#include "host/base/error.hpp"
#include "host/config/host_settings.hpp"
#include "host/game/cache_files.hpp"

namespace preheat::game {
namespace {

using config::host_settings;

std::string chosen(const Setup& setup, const config::Setting& setting) {
    return setup.config().text(config::find_setting(setup.settings(), setting.name));
}

const plugins::Plugin& plugin_for(const Setup& setup, const config::Setting& setting) {
    const std::string name = chosen(setup, setting);
    const plugins::Plugin* plugin = setup.catalog().find(PREHEAT_KIND_CACHE, name);
    if (plugin == nullptr) {
        refuse("{}: no cache plugin named \"{}\" is installed", setting.name, name);
    }
    return *plugin;
}

void tell_of_damage(const Setup& setup, const std::set<std::filesystem::path>& set_aside_before) {
    for (const std::filesystem::path& file : files_set_aside(setup.cache_folder())) {
        if (!set_aside_before.contains(file)) {
            return setup.log().warn("{}: the cache was damaged and is set aside here. What could be read is kept, but "
                                    "driver data must be built again, and `preheat precompile` needs its paths again.",
                                    file.string());
        }
    }
}

} // namespace

std::unique_ptr<store::Backend> open_local_cache(const Setup& setup) {
    const plugins::Plugin& plugin = plugin_for(setup, host_settings().cache_backend);
    const auto set_aside = files_set_aside(setup.cache_folder());
    auto cache = std::make_unique<store::Backend>(plugin, setup.config(), setup.cache_folder());
    tell_of_damage(setup, set_aside);
    if (!cache->serves(store::tables::pipelines)) {
        refuse("cache.backend: \"{0}\" keeps only what machines can share, and not the driver's data or what play "
               "records. Set cache.shared = {0} instead.",
               plugin.name);
    }
    return cache;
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

} // namespace preheat::game
