// The game's instances, as they are created and destroyed.
#pragma once
#include "host/frontends/layer/dispatch_map.hpp"
#include "host/vulkan/create_info/description.hpp"

#include <vulkan/vk_layer.h>

namespace preheat::layer {

struct Instance {
    VkInstance handle = VK_NULL_HANDLE;
    PFN_vkGetInstanceProcAddr next = nullptr;
    std::string application_name;
    std::string engine_name;
    VkApplicationInfo application{};
    bool has_allocator = false;
    vulkan::FeatureSet extensions;
    std::map<std::string_view, PFN_vkVoidFunction> functions;
};

inline DispatchMap<Instance> instances;

// Returns the loader's struct for `function`, or null.
template <class Info> const Info* loader_info(const void* chain, VkStructureType type, VkLayerFunction function) {
    const auto* info = vulkan::find_chained<Info>(chain, type);
    while (info != nullptr && info->function != function) {
        info = vulkan::find_chained<Info>(info->pNext, type);
    }
    return info;
}

// Returns the loader's list of the layers from this one down. Each layer removes its own link.
template <class Info> auto& links_of(const void* chain, VkStructureType type) {
    return const_cast<Info*>(loader_info<Info>(chain, type, VK_LAYER_LINK_INFO))->u.pLayerInfo;
}

// Stands in for vkGetInstanceProcAddr, with the functions that were fetched while the instance was created.
VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL fetched_function(VkInstance instance, const char* name);

VKAPI_ATTR VkResult VKAPI_CALL create_instance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks* allocator,
                                               VkInstance* handle);
VKAPI_ATTR void VKAPI_CALL destroy_instance(VkInstance handle, const VkAllocationCallbacks* allocator);

} // namespace preheat::layer
