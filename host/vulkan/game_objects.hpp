#pragma once
#include "host/vulkan/description.hpp"

#include <map>
#include <mutex>
#include <span>

namespace preheat::vulkan {

// Describes a game's create infos, whose handles name objects that were described before. What Vulkan says is
// ignored may be garbage, so it is never read, and equal objects get equal descriptions. [any thread]
class GameObjects {
public:
    // `info` creates a sampler, a descriptor set layout, a pipeline layout or a render pass.
    void add(uint64_t handle, const void* info);
    void add(VkObjectType type, uint64_t handle, Bytes description);

    // Each stage is complete, and its module is a StandIns handle for the module's hash.
    [[nodiscard]] Bytes describe(VkGraphicsPipelineCreateInfo info,
                                 std::span<const VkPipelineShaderStageCreateInfo> stages) const;
    [[nodiscard]] Bytes describe(VkComputePipelineCreateInfo info) const;

private:
    [[nodiscard]] Bytes name_of(VkObjectType type, uint64_t handle) const;
    [[nodiscard]] Bytes describe_as_is(const void* info) const;
    [[nodiscard]] Bytes describe_set_layout(VkDescriptorSetLayoutCreateInfo info) const;

    mutable std::mutex m_mutex;
    std::map<std::pair<VkObjectType, uint64_t>, Bytes> m_descriptions;
};

} // namespace preheat::vulkan
