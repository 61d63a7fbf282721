#pragma once
#include "host/vulkan/device/profile.hpp"

#include <optional>
#include <vector>

namespace preheat::vulkan {

using DriverVariables = std::map<std::string, std::string>;
// The VkBool32 members of each feature struct, by its sType. VkPhysicalDeviceFeatures is under the sType of
// VkPhysicalDeviceFeatures2.
using FeatureFlags = std::map<uint32_t, std::vector<uint32_t>>;

// All that a process tells the driver before it creates a pipeline. A worker that tells it the same compiles what
// that process will ask for. This is a stored value.
struct DeviceConfiguration {
    DeviceChoice choice;
    std::string executable;                   // The file name by which Mesa chooses workarounds. It may be empty.
    std::optional<DriverVariables> variables; // None if they are not known.

    // Only the layer knows the rest.
    uint32_t driver_id = 0; // A VkDriverId, or 0 where Vulkan cannot be asked.
    FeatureSet instance_extensions;
    FeatureFlags features;
    // A 32-bit process loads another build of the driver, whose data serves no 64-bit one.
    uint32_t pointer_bits = 8 * sizeof(void*);
};

} // namespace preheat::vulkan
