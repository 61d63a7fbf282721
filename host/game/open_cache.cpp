#include "host/game/open_cache.hpp"

#include "host/base/error.hpp"
#include "host/config/host_settings.hpp"

namespace preheat::game {

std::unique_ptr<store::Backend> open_cache(const Setup& setup) {
    const std::string name =
        setup.config().text(config::find_setting(setup.settings(), config::host_settings().cache_backend.name));
    const plugins::Plugin* plugin = setup.catalog().find(PREHEAT_KIND_CACHE, name);
    if (plugin == nullptr) {
        refuse("cache.backend: no cache plugin named \"{}\" is installed", name);
    }
    return std::make_unique<store::Backend>(*plugin, setup.config(), setup.cache_folder());
}

} // namespace preheat::game
