// The device configurations under which a game's processes have created pipelines, and which of them are prepared.
// docs/layer.md has the rules. [any thread]
#pragma once
#include "host/precompile/usage/selection.hpp"
#include "host/vulkan/device/device_configuration.hpp"

namespace preheat::runtime {

// The latest use of a configuration. This is a stored value.
struct ConfigurationUse {
    uint64_t play = 0;      // A game's plays are counted from 1.
    std::string run;        // Names one call of `preheat run`, all of whose processes are one play. Empty without it.
    std::string executable; // As in Launch.
    Hash model;             // These two are the DeviceProfile's.
    Hash device_key;
};

// Stores both, and gives `use` the number of this play. Returns the configuration's name.
Hash note_use(store::Store& store, const vulkan::DeviceConfiguration& configuration, ConfigurationUse use);

// One device that workers open, and what they build on it.
struct Target {
    std::optional<vulkan::DeviceConfiguration> configuration; // None if the game has never run.
    precompile::Selection selection;
    ConfigurationUse last_use; // Empty unless the layer has stored the configuration.
    uint64_t pipelines = 0;    // Those that it has created. They are only counted where there are several.
    // If the application has not been played here, these are its configurations in imported lists. `configuration` is
    // the first, and the worker takes the one that fits its GPU best.
    std::vector<vulkan::DeviceConfiguration> listed;
};

// Returns at least one target, and the most important first.
std::vector<Target> targets_of(store::Store& store);

// The latest use of each stored configuration, also of those that are no longer prepared.
std::map<Hash, ConfigurationUse> configuration_uses(const store::Store& store);

} // namespace preheat::runtime
