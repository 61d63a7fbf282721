#include "layouts.hpp"

namespace demo {

const Layout& OwnLayouts::of(const Look& look) {
    if (const auto known = m_layouts.find(look.resources); known != m_layouts.end()) {
        return known->second;
    }
    constexpr VkShaderStageFlags both_stages = VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT;
    const bool compute = look.pass == Pass::bake;
    Layout layout{.frame_type = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC, .push_stages = both_stages};
    uint32_t set_count = 0;
    if (!compute) {
        layout.sets[set_count++] = make_set({{0, layout.frame_type, 1, both_stages}});
    }
    std::vector<VkDescriptorSetLayoutBinding> bindings;
    for (uint32_t binding = 0; binding < resource_count; ++binding) {
        if ((look.resources >> binding & 1) != 0) {
            const VkShaderStageFlags stage = compute ? VK_SHADER_STAGE_COMPUTE_BIT : VK_SHADER_STAGE_FRAGMENT_BIT;
            bindings.push_back({binding, resource_types[binding], 1, stage});
        }
    }
    if (!bindings.empty()) {
        layout.sets[set_count++] = make_set(bindings);
    }

    const VkPushConstantRange push_constants{both_stages, 0, 96};
    const VkPipelineLayoutCreateInfo info{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                          .setLayoutCount = set_count,
                                          .pSetLayouts = layout.sets.data(),
                                          .pushConstantRangeCount = compute ? 0U : 1U,
                                          .pPushConstantRanges = &push_constants};
    layout.handle = m_cleanup.make(m_device, vkCreatePipelineLayout, vkDestroyPipelineLayout, info);
    m_created(reinterpret_cast<uint64_t>(layout.handle), &info);
    return m_layouts[look.resources] = layout;
}

VkDescriptorSetLayout OwnLayouts::make_set(const std::vector<VkDescriptorSetLayoutBinding>& bindings) {
    const VkDescriptorSetLayoutCreateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                               .bindingCount = static_cast<uint32_t>(bindings.size()),
                                               .pBindings = bindings.data()};
    VkDescriptorSetLayout set =
        m_cleanup.make(m_device, vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout, info);
    m_created(reinterpret_cast<uint64_t>(set), &info);
    return set;
}

} // namespace demo
