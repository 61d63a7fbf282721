#pragma once
#include "gpu.hpp"
#include "looks.hpp"

#include <map>

namespace demo {

struct Layout {
    VkPipelineLayout handle = VK_NULL_HANDLE;
    // For graphics, the frame's uniforms and then the look's resources, if any. For compute, only the resources.
    std::array<VkDescriptorSetLayout, 2> sets{};
    VkDescriptorType frame_type = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
    VkShaderStageFlags push_stages = VK_SHADER_STAGE_ALL_GRAPHICS;
};

// By binding.
constexpr std::array<VkDescriptorType, resource_count> resource_types{
    VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
    VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE};

// The game's own layouts, which reflection could not give: their uniform buffer is dynamic.
class OwnLayouts {
public:
    // Is told of each new object, with the Vk...CreateInfo that made it.
    using Created = std::function<void(uint64_t handle, const void* create_info)>;

    OwnLayouts(VkDevice device, Created created) : m_device(device), m_created(std::move(created)) {}

    const Layout& of(const Look& look);

private:
    VkDescriptorSetLayout make_set(const std::vector<VkDescriptorSetLayoutBinding>& bindings);

    VkDevice m_device;
    Created m_created;
    std::map<Resources, Layout> m_layouts;
    Cleanup m_cleanup;
};

} // namespace demo
