// The device configurations that lists carry. Imported ones are stored in the table `configurations`, and have no
// ConfigurationUse. [any thread]
#pragma once
#include "host/core/store/store.hpp"
#include "host/precompile/usage/list_format.hpp"
#include "host/vulkan/device/device_configuration.hpp"

namespace preheat::precompile {

// Removes the environment variables, and cuts each name that is a path down to its last part.
vulkan::DeviceConfiguration for_list(vulkan::DeviceConfiguration configuration);
// The layer always knows the variables.
inline bool is_listed(const vulkan::DeviceConfiguration& stored) {
    return !stored.variables;
}

// The engine's name and version, for one, are in `choice`.
std::vector<vulkan::DeviceConfiguration> configurations_in(const List& list);

// Names the application whose configuration this is, whatever its GPU: the executable, the names in its
// VkApplicationInfo, and the engine's major version. The table `origins` has this name for an imported pipeline, so its
// rows do not grow with the number of GPUs in a list.
Hash application_of(const vulkan::DeviceConfiguration& configuration);

// Entries of the kind `configuration` are ranked so: the best of each application and GPU vendor, then the second
// best, and so on. The newer is better, and then the more common.
struct KeptConfigurations {
    std::vector<ListEntry> entries; // Ranked, and no more than a list may have.
    // For each configuration, kept or dropped, the best of its application, if that has any left. An import needs only
    // a pipeline's applications, so a usage names that one for all, and stays short however many GPUs a list has.
    std::map<Hash, Hash> best;
};
KeptConfigurations keep_configurations(std::vector<ListEntry> configurations,
                                       const std::function<bool(const ListEntry&)>& may_stay);

// Returns the imported configurations, ranked.
std::vector<ListEntry> listed_configurations(store::Store& store);

} // namespace preheat::precompile
