#pragma once
#include "host/vulkan/device/profile.hpp"
#include "host/vulkan/reflection/shader_reflection.hpp"

namespace preheat::vulkan {

// Returns whether `features` has one of `any_of`, which has '|' between its names.
bool has_any(const FeatureSet& features, std::string_view any_of);

// How far a stage is checked before a driver gets it.
enum class Checks {
    none,  // The game is responsible for the stage, as it is without Preheat.
    known, // For a game's own device: its capabilities and limits, as far as this build knows them.
    all,   // What this build does not know is refused too.
};

// A driver need not refuse a stage that the device cannot run; it may crash. So these throw an Error with the code
// PREHEAT_UNSUPPORTED that names what is missing.
[[noreturn]] void unsupported(const std::string& reason);
void require_feature(const DeviceProfile& device, std::string_view any_of, std::string_view what);
void require_at_most(uint64_t used, uint64_t limit, std::string_view what);
void require_support(const ShaderReflection& module, const DeviceProfile& device, Checks checks = Checks::all);
void require_support(const ShaderReflection& module, const EntryPoint& entry, const DeviceProfile& device,
                     Checks checks = Checks::all);

// Returns a device's VkPhysicalDeviceSubgroupProperties as the names that EntryPoint::needs uses.
FeatureSet subgroup_features(uint32_t supported_stages, bool has_quads_in_all_stages);

// Checks the limits of plain descriptor sets. Sets that are updated after binding, or lie in buffers, have higher ones.
void require_room_for_resources(const EntryPoint& entry, const DeviceProfile& device);

} // namespace preheat::vulkan
