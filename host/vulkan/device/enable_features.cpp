#include "host/vulkan/device/enable_features.hpp"

#include "host/vulkan/create_info/description.hpp"
#include "host/vulkan/device/support.hpp"

#include <algorithm>

namespace preheat::vulkan {
namespace {

using registry::Feature;
using registry::FeatureStruct;

// If a VkPhysicalDeviceVulkan1NFeatures is chained, these extensions are valid only with their feature on.
constexpr std::pair<std::string_view, const char*> implied_features[] = {
    {"VK_KHR_shader_draw_parameters", "shaderDrawParameters"},
    {"VK_KHR_draw_indirect_count", "drawIndirectCount"},
    {"VK_KHR_sampler_mirror_clamp_to_edge", "samplerMirrorClampToEdge"},
    {"VK_EXT_descriptor_indexing", "descriptorIndexing"},
    {"VK_EXT_sampler_filter_minmax", "samplerFilterMinmax"},
    {"VK_EXT_shader_viewport_index_layer", "shaderOutputViewportIndex"},
    {"VK_EXT_shader_viewport_index_layer", "shaderOutputLayer"},
    {"VK_KHR_push_descriptor", "pushDescriptor"},
};

void read(FeatureSet& enabled, const FeatureStruct& layout, const void* features) {
    for (const Feature& feature : layout.features) {
        if (features != nullptr &&
            *reinterpret_cast<const VkBool32*>(static_cast<const char*>(features) + feature.offset) != VK_FALSE) {
            enabled.emplace(feature.name);
        }
    }
}

void turn_on(const FeatureSet& wanted, const FeatureStruct& layout, void* features) {
    for (const Feature& feature : layout.features) {
        if (features != nullptr && wanted.contains(feature.name)) {
            *reinterpret_cast<VkBool32*>(static_cast<char*>(features) + feature.offset) = VK_TRUE;
        }
    }
}

const VkPhysicalDeviceFeatures* chained_core_features(const void* chain) {
    const auto* outer = find_chained<VkPhysicalDeviceFeatures2>(chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);
    return outer != nullptr ? &outer->features : nullptr;
}

} // namespace

std::vector<VkBool32> flags_in(const void* features, size_t count) {
    const auto* first = reinterpret_cast<const VkBool32*>(static_cast<const VkBaseInStructure*>(features) + 1);
    return {first, first + count};
}

const FeatureStruct* find_feature_struct(uint32_t type) {
    const auto found =
        std::ranges::find(registry::feature_structs, static_cast<VkStructureType>(type), &FeatureStruct::type);
    return found != registry::feature_structs.end() ? &*found : nullptr;
}

bool is_extension(std::string_view name) {
    return name.starts_with("VK_") && !name.starts_with("VK_VERSION_");
}

bool leaves_libraries_to_layer(const FeatureSet& enabled) {
    const auto generates_commands = [](const std::string& one) { return one.ends_with("_device_generated_commands"); };
    return std::ranges::none_of(enabled, generates_commands) &&
           !enabled.contains(VK_EXT_GRAPHICS_PIPELINE_LIBRARY_EXTENSION_NAME);
}

void add_enabled(FeatureSet& enabled, const VkDeviceCreateInfo& info) {
    enabled.insert(info.ppEnabledExtensionNames, info.ppEnabledExtensionNames + info.enabledExtensionCount);
    read(enabled, registry::core_features,
         info.pEnabledFeatures != nullptr ? info.pEnabledFeatures : chained_core_features(info.pNext));
    for (const FeatureStruct& layout : registry::feature_structs) {
        read(enabled, layout, find_chained<void>(info.pNext, layout.type));
    }
}

DeviceInfoEditor::DeviceInfoEditor(const VkDeviceCreateInfo& original, ChainedStructs chained)
    : m_info(original), m_chained(chained),
      m_extensions(original.ppEnabledExtensionNames,
                   original.ppEnabledExtensionNames + original.enabledExtensionCount) {
    m_info.ppEnabledExtensionNames = m_extensions.data();
}

void* DeviceInfoEditor::writable(VkStructureType type) {
    const void* original = find_chained<void>(m_info.pNext, type);
    return original != nullptr && m_chained == ChainedStructs::copied ? m_structs.writable<void>(m_info.pNext, type)
                                                                      : const_cast<void*>(original);
}

void DeviceInfoEditor::add_extension(const char* name) {
    if (std::ranges::count(m_extensions, std::string_view{name}) == 0) {
        m_extensions.push_back(name);
        m_info.ppEnabledExtensionNames = m_extensions.data();
        m_info.enabledExtensionCount = static_cast<uint32_t>(m_extensions.size());
    }
}

bool DeviceInfoEditor::add_feature(std::string_view name) {
    // A feature may stand in only one struct of a chain, so one that is chained already comes first.
    const FeatureStruct* home = nullptr;
    bool is_chained = false;
    for (const FeatureStruct& layout : registry::feature_structs) {
        if (!is_chained && std::ranges::count(layout.features, name, &Feature::name) != 0) {
            is_chained = find_chained<void>(m_info.pNext, layout.type) != nullptr;
            home = is_chained || !layout.is_per_version ? &layout : home;
        }
    }
    if (home == nullptr) {
        return false;
    }
    void* features = is_chained ? writable(home->type) : m_structs.add(home->type, home->size, m_info.pNext);
    turn_on({std::string{name}}, *home, features);
    return features != nullptr;
}

void DeviceInfoEditor::add_feature_struct(uint32_t type, std::span<const VkBool32> flags) {
    constexpr size_t head_bytes = sizeof(VkBaseInStructure);
    void* features = m_structs.add(static_cast<VkStructureType>(type), head_bytes + flags.size_bytes(), m_info.pNext);
    std::ranges::copy(std::as_bytes(flags), static_cast<std::byte*>(features) + head_bytes);
}

void DeviceInfoEditor::add_all(FeatureSet wanted) {
    for (const registry::Extension& known : registry::headless_extensions) {
        if (wanted.contains(known.name)) {
            add_extension(known.name.data());
        }
    }
    std::erase_if(wanted, is_extension);
    wanted.insert(m_extensions.begin(), m_extensions.end());
    for (const auto& [extension, feature] : implied_features) {
        if (wanted.contains(extension)) {
            wanted.emplace(feature);
        }
    }
    add_core_features(wanted);
    add_chained_features(wanted);
}

void DeviceInfoEditor::add_core_features(const FeatureSet& wanted) {
    if (chained_core_features(m_info.pNext) == nullptr) {
        m_core = m_info.pEnabledFeatures != nullptr ? *m_info.pEnabledFeatures : VkPhysicalDeviceFeatures{};
        m_info.pEnabledFeatures = &m_core;
        turn_on(wanted, registry::core_features, &m_core);
    } else if (void* chained = writable(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2)) {
        turn_on(wanted, registry::core_features, &static_cast<VkPhysicalDeviceFeatures2*>(chained)->features);
    }
}

void DeviceInfoEditor::add_chained_features(const FeatureSet& all_wanted) {
    // VK_EXT_buffer_device_address has features with the same names as Vulkan 1.2's, which must then stay off.
    const FeatureStruct& ext_address =
        *find_feature_struct(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES_EXT);
    const bool has_ext_address = all_wanted.contains(VK_EXT_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME);
    FeatureSet wanted = all_wanted;
    for (const Feature& feature : ext_address.features.first(has_ext_address ? ext_address.features.size() : 0)) {
        wanted.erase(std::string{feature.name});
    }
    // A feature may stand in only one struct of a chain.
    std::set<std::string_view> placed;
    const auto fill = [&](const FeatureStruct& layout, void* features) {
        turn_on(wanted, layout, features);
        for (const Feature& feature : layout.features) {
            placed.insert(feature.name);
        }
    };
    for (const FeatureStruct& layout : registry::feature_structs) {
        if (find_chained<void>(m_info.pNext, layout.type) != nullptr) {
            fill(layout, writable(layout.type));
        }
    }
    // Some features are only in the structs of a Vulkan version, so those go first.
    for (const bool is_per_version : {true, false}) {
        for (const FeatureStruct& layout : registry::feature_structs) {
            if (layout.is_per_version == is_per_version && has_any(wanted, layout.sources) &&
                std::ranges::any_of(layout.features, [&](const Feature& one) { return wanted.contains(one.name); }) &&
                std::ranges::none_of(layout.features, [&](const Feature& one) { return placed.contains(one.name); })) {
                fill(layout, m_structs.add(layout.type, layout.size, m_info.pNext));
            }
        }
    }
    if (has_ext_address && find_chained<void>(m_info.pNext, ext_address.type) == nullptr) {
        turn_on(all_wanted, ext_address, m_structs.add(ext_address.type, ext_address.size, m_info.pNext));
    }
}

} // namespace preheat::vulkan
