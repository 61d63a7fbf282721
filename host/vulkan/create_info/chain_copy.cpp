#include "host/vulkan/create_info/chain_copy.hpp"

#include "host/vulkan/create_info/registry.hpp"

#include <vulkan/vk_layer.h>

#include <cstring>

namespace preheat::vulkan {

size_t size_of_chained(VkStructureType type) {
    if (type == VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO) {
        return sizeof(VkLayerDeviceCreateInfo);
    }
    const auto known = std::ranges::lower_bound(registry::chained_struct_sizes, type, {}, &registry::StructSize::type);
    return known != registry::chained_struct_sizes.end() && known->type == type ? known->size : 0;
}

void* ChainCopy::add(VkStructureType type, size_t size, const void*& chain) {
    const VkBaseInStructure head{type, static_cast<const VkBaseInStructure*>(chain)};
    void* added = std::memcpy(m_structs.emplace_back(size / sizeof(uint64_t) + 1).data(), &head, sizeof head);
    chain = added;
    return added;
}

void ChainCopy::remove(const void*& chain, VkStructureType type) {
    if (const auto* removed = static_cast<const VkBaseOutStructure*>(copy_up_to(chain, type))) {
        // The structs before it are copies too.
        VkBaseOutStructure head{.pNext = static_cast<VkBaseOutStructure*>(const_cast<void*>(chain))};
        VkBaseOutStructure* before = &head;
        while (before->pNext != removed) {
            before = before->pNext;
        }
        before->pNext = removed->pNext;
        chain = head.pNext;
    }
}

void* ChainCopy::copy_up_to(const void*& chain, VkStructureType type) {
    VkBaseInStructure head{.pNext = static_cast<const VkBaseInStructure*>(chain)};
    for (VkBaseInStructure* last = &head; last->pNext != nullptr;) {
        const size_t size = size_of_chained(last->pNext->sType);
        if (size == 0) {
            break;
        }
        void* copy = std::memcpy(m_structs.emplace_back(size / sizeof(uint64_t) + 1).data(), last->pNext, size);
        last->pNext = static_cast<VkBaseInStructure*>(copy);
        last = static_cast<VkBaseInStructure*>(copy);
        if (last->sType == type) {
            chain = head.pNext;
            return copy;
        }
    }
    return nullptr;
}

} // namespace preheat::vulkan
