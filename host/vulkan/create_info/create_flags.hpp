// A pipeline's create flags are in its `flags`, unless it chains a VkPipelineCreateFlags2CreateInfo, which replaces
// them. `Info` is the create info of any kind of pipeline.
#pragma once
#include "host/vulkan/create_info/chain_copy.hpp"
#include "host/vulkan/create_info/description.hpp"

namespace preheat::vulkan {

template <class Info> const VkPipelineCreateFlags2CreateInfo* flags_2_of(const Info& info) {
    return find_chained<VkPipelineCreateFlags2CreateInfo>(info.pNext,
                                                          VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO);
}

template <class Info> VkPipelineCreateFlags2 flags_of(const Info& info) {
    const VkPipelineCreateFlags2CreateInfo* chained = flags_2_of(info);
    return chained != nullptr ? chained->flags : info.flags;
}

// Sets and clears flags that exist in both the 32-bit and the 64-bit type. `copies` must outlive the use of `info`.
// Returns false and changes nothing if the 64-bit flags are chained behind a struct that this build does not know.
template <class Info>
[[nodiscard]] bool change_flags(Info& info, VkPipelineCreateFlags set, VkPipelineCreateFlags cleared,
                                ChainCopy& copies) {
    if (flags_2_of(info) == nullptr) {
        info.flags = (info.flags & ~cleared) | set;
        return true;
    }
    auto* chained = copies.writable<VkPipelineCreateFlags2CreateInfo>(
        info.pNext, VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO);
    if (chained != nullptr) {
        chained->flags = (chained->flags & ~VkPipelineCreateFlags2{cleared}) | set;
    }
    return chained != nullptr;
}

} // namespace preheat::vulkan
