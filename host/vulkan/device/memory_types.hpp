#pragma once
#include "host/core/base/error.hpp"

#include <vulkan/vulkan_core.h>

namespace preheat::vulkan {

// Returns the first of `allowed_types` that can be mapped and needs no flush. Throws an Error if there is none.
inline uint32_t host_coherent_memory_type(const VkPhysicalDeviceMemoryProperties& memory, uint32_t allowed_types) {
    constexpr VkMemoryPropertyFlags wanted = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    for (uint32_t type = 0; type != memory.memoryTypeCount; ++type) {
        if ((allowed_types >> type & 1) != 0 && (memory.memoryTypes[type].propertyFlags & wanted) == wanted) {
            return type;
        }
    }
    fail("the device has no host-coherent memory for a buffer");
}

} // namespace preheat::vulkan
