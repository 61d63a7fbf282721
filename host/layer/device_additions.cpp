#include "host/layer/device_additions.hpp"

#include "host/vulkan/description.hpp"
#include "host/vulkan/features.hpp"

#include <vulkan/vk_layer.h>

#include <utility>

namespace preheat::layer {
namespace {

namespace registry = vulkan::registry;

// 0 for a struct that we do not know.
size_t size_of(VkStructureType type) {
    const auto known = std::ranges::find(registry::feature_structs, type, &registry::FeatureStruct::type);
    return known != registry::feature_structs.end()               ? known->size
           : type == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2 ? sizeof(VkPhysicalDeviceFeatures2)
           : type == VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO  ? sizeof(VkLayerDeviceCreateInfo)
                                                                  : 0;
}

} // namespace

DeviceAdditions::DeviceAdditions(const VkDeviceCreateInfo& info, const vulkan::Gpu& gpu)
    : m_info(info),
      m_extensions(info.ppEnabledExtensionNames, info.ppEnabledExtensionNames + info.enabledExtensionCount) {
    vulkan::Abilities enabled;
    vulkan::add_enabled(enabled, info);
    // Such commands are laid out for the very pipeline that is bound, so no optimised link could take its place.
    const auto generates_commands = [](const std::string& one) { return one.ends_with("_device_generated_commands"); };
    if (std::ranges::any_of(enabled, generates_commands) ||
        enabled.contains(VK_EXT_GRAPHICS_PIPELINE_LIBRARY_EXTENSION_NAME) || !gpu.can_split_any() ||
        !add_feature("graphicsPipelineLibrary")) {
        return;
    }
    m_has_libraries = true;
    add_extension(VK_KHR_PIPELINE_LIBRARY_EXTENSION_NAME);
    add_extension(VK_EXT_GRAPHICS_PIPELINE_LIBRARY_EXTENSION_NAME);
    // With this the driver can be asked whether it has a pipeline already.
    const vulkan::Abilities supported = gpu.supported();
    const char* control = "pipelineCreationCacheControl";
    if (!enabled.contains(control) && supported.contains(control) && add_feature(control) &&
        !supported.contains("VK_VERSION_1_3")) {
        add_extension(VK_EXT_PIPELINE_CREATION_CACHE_CONTROL_EXTENSION_NAME);
    }
}

void DeviceAdditions::add_extension(const char* name) {
    if (std::ranges::count(m_extensions, std::string_view{name}) == 0) {
        m_extensions.push_back(name);
    }
    m_info.ppEnabledExtensionNames = m_extensions.data();
    m_info.enabledExtensionCount = static_cast<uint32_t>(m_extensions.size());
}

VkBaseOutStructure* DeviceAdditions::copy_of(const void* original, size_t size) {
    void* copy = m_structs.emplace_back(size / sizeof(uint64_t) + 1).data();
    if (original != nullptr) {
        std::memcpy(copy, original, size);
    }
    return static_cast<VkBaseOutStructure*>(copy);
}

bool DeviceAdditions::add_feature(std::string_view name) {
    // It may stand in only one struct of the chain: the game's, if that has one for it.
    const registry::FeatureStruct* home = nullptr;
    const void* games = nullptr;
    for (const registry::FeatureStruct& layout : registry::feature_structs) {
        if (games == nullptr && std::ranges::count(layout.features, name, &registry::Feature::name) != 0) {
            games = vulkan::find_chained<void>(m_info.pNext, layout.type);
            home = games != nullptr || !layout.gathers ? &layout : home;
        }
    }
    VkBaseOutStructure head{.pNext = static_cast<VkBaseOutStructure*>(const_cast<void*>(m_info.pNext))};
    VkBaseOutStructure* own = &head;
    if (games == nullptr) {
        own = copy_of(nullptr, home->size);
        *own = {home->type, std::exchange(head.pNext, own)};
    }
    while (own == &head || own->sType != home->type) {
        const size_t size = size_of(own->pNext->sType);
        if (size == 0) {
            return false;
        }
        own = own->pNext = copy_of(own->pNext, size);
    }
    const VkBool32 on = VK_TRUE;
    const uint32_t offset = std::ranges::find(home->features, name, &registry::Feature::name)->offset;
    std::memcpy(reinterpret_cast<char*>(own) + offset, &on, sizeof on);
    m_info.pNext = head.pNext;
    return true;
}

} // namespace preheat::layer
