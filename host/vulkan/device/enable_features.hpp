#pragma once
#include "host/vulkan/create_info/chain_copy.hpp"
#include "host/vulkan/create_info/registry.hpp"
#include "host/vulkan/device/device_configuration.hpp"

namespace preheat::vulkan {

// Returns the members of a feature struct, which are all VkBool32.
std::vector<VkBool32> flags_in(const void* features, size_t count);
// Returns null if this build does not know the struct.
const registry::FeatureStruct* find_feature_struct(uint32_t type);

// Tells an extension's name from that of a version or a feature.
bool is_extension(std::string_view name);

// A game that enables libraries itself creates a whole pipeline only where it wants one. Device-generated commands are
// laid out for one pipeline. In both cases, the layer creates each pipeline as the game asked.
bool leaves_libraries_to_layer(const FeatureSet& enabled);

// Adds the extensions and features that `info` enables.
void add_enabled(FeatureSet& enabled, const VkDeviceCreateInfo& info);

// Makes a copy of a VkDeviceCreateInfo enable more, and owns the structs and arrays that this takes.
class DeviceInfoEditor {
public:
    // How a feature is set in a struct that the original already chains. The layer sets it in a copy, since a game's
    // structs may lie in read-only memory. preheat_complete_device_info promises to set it in the game's struct.
    enum class ChainedStructs { copied, written };

    // What `original` points to outlives this object.
    explicit DeviceInfoEditor(const VkDeviceCreateInfo& original, ChainedStructs chained = ChainedStructs::copied);
    DeviceInfoEditor(const DeviceInfoEditor&) = delete;
    DeviceInfoEditor& operator=(const DeviceInfoEditor&) = delete;

    [[nodiscard]] const VkDeviceCreateInfo& info() const { return m_info; }

    // `name` outlives this object.
    void add_extension(const char* name);
    // Enables one feature of an extension, and nothing else. Returns false if the struct that has the feature cannot be
    // copied, because it is chained behind one that this build does not know.
    [[nodiscard]] bool add_feature(std::string_view name);
    // Chains a feature struct, which this build need not know.
    void add_feature_struct(uint32_t type, std::span<const VkBool32> flags);
    // Enables the extensions that need no window, and the features. `wanted` has only what the device supports, and the
    // Vulkan versions in use. A feature of an extension that is neither wanted nor enabled is left off.
    void add_all(FeatureSet wanted);

private:
    // Returns null if the struct is not chained, or cannot be copied.
    void* writable(VkStructureType type);
    void add_core_features(const FeatureSet& wanted);
    void add_chained_features(const FeatureSet& all_wanted);

    VkDeviceCreateInfo m_info;
    const ChainedStructs m_chained;
    std::vector<const char*> m_extensions;
    VkPhysicalDeviceFeatures m_core{};
    ChainCopy m_structs;
};

} // namespace preheat::vulkan
