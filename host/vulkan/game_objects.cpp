#include "host/vulkan/game_objects.hpp"

#include "host/base/error.hpp"
#include "host/vulkan/libraries.hpp"

#include <algorithm>
#include <utility>

namespace preheat::vulkan {
namespace {

struct Targets {
    bool colour = false;
    bool depth = false;
};

template <class RenderPassInfo> Targets targets_of(const RenderPassInfo& pass, uint32_t index) {
    if (index >= pass.subpassCount) {
        refuse("the pipeline is for subpass {}, but its render pass has {}", index, pass.subpassCount);
    }
    const auto& subpass = pass.pSubpasses[index];
    const auto used = [](const auto& reference) { return reference.attachment != VK_ATTACHMENT_UNUSED; };
    return {std::any_of(subpass.pColorAttachments, subpass.pColorAttachments + subpass.colorAttachmentCount, used),
            subpass.pDepthStencilAttachment != nullptr && used(*subpass.pDepthStencilAttachment)};
}

Targets targets_in_pass(ByteView render_pass, uint32_t subpass) {
    StandIns stand_ins;
    const CreateInfo pass = stand_ins.read(render_pass);
    return pass.type() == VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO
               ? targets_of(pass.as<VkRenderPassCreateInfo>(), subpass)
               : targets_of(pass.as<VkRenderPassCreateInfo2>(), subpass);
}

Targets targets_without_pass(const void* chain) {
    const auto* info =
        find_chained<VkPipelineRenderingCreateInfo>(chain, VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO);
    return {info != nullptr && info->colorAttachmentCount != 0,
            info != nullptr && (info->depthAttachmentFormat != VK_FORMAT_UNDEFINED ||
                                info->stencilAttachmentFormat != VK_FORMAT_UNDEFINED)};
}

// These say how to create the pipeline, not what it is.
template <class Info> void drop_hints(Info& info) {
    if ((info.flags & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR) != 0) {
        refuse("declare a whole pipeline; Preheat makes the libraries");
    }
    info.flags &= ~VkPipelineCreateFlags{VK_PIPELINE_CREATE_ALLOW_DERIVATIVES_BIT | VK_PIPELINE_CREATE_DERIVATIVE_BIT |
                                         VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT |
                                         VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT};
    info.basePipelineHandle = VK_NULL_HANDLE;
    info.basePipelineIndex = 0;
}

template <class State> void keep_if(bool used, const State*& state) {
    state = used ? state : nullptr;
}

} // namespace

Bytes GameObjects::name_of(VkObjectType type, uint64_t handle) const {
    if (type == VK_OBJECT_TYPE_SHADER_MODULE) {
        return StandIns::name_of(to_handle<VkShaderModule>(handle));
    }
    const std::lock_guard lock{m_mutex};
    const auto found = m_descriptions.find({type, handle});
    if (found == m_descriptions.end()) {
        refuse("the object {:#x} of VkObjectType {} is not known; pass it to preheat_describe first", handle,
               static_cast<int>(type));
    }
    return found->second;
}

Bytes GameObjects::describe_as_is(const void* info) const {
    return vulkan::describe(info, [this](VkObjectType type, uint64_t handle) { return name_of(type, handle); });
}

Bytes GameObjects::describe_set_layout(VkDescriptorSetLayoutCreateInfo info) const {
    std::vector<VkDescriptorSetLayoutBinding> bindings(info.pBindings, info.pBindings + info.bindingCount);
    for (VkDescriptorSetLayoutBinding& binding : bindings) {
        keep_if(binding.descriptorType == VK_DESCRIPTOR_TYPE_SAMPLER ||
                    binding.descriptorType == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
                binding.pImmutableSamplers);
    }
    info.pBindings = bindings.data();
    return describe_as_is(&info);
}

void GameObjects::add(VkObjectType type, uint64_t handle, Bytes description) {
    const std::lock_guard lock{m_mutex};
    m_descriptions[{type, handle}] = std::move(description);
}

void GameObjects::add(uint64_t handle, const void* info) {
    switch (const VkStructureType type = static_cast<const VkBaseInStructure*>(info)->sType) {
    case VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO:
        return add(VK_OBJECT_TYPE_SAMPLER, handle, describe_as_is(info));
    case VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO:
        return add(VK_OBJECT_TYPE_DESCRIPTOR_SET_LAYOUT, handle,
                   describe_set_layout(*static_cast<const VkDescriptorSetLayoutCreateInfo*>(info)));
    case VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO:
        return add(VK_OBJECT_TYPE_PIPELINE_LAYOUT, handle, describe_as_is(info));
    case VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO:
    case VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO_2:
        return add(VK_OBJECT_TYPE_RENDER_PASS, handle, describe_as_is(info));
    default:
        refuse("sType {} creates no sampler, layout or render pass", static_cast<int>(type));
    }
}

Bytes GameObjects::describe(VkGraphicsPipelineCreateInfo info,
                            std::span<const VkPipelineShaderStageCreateInfo> stages) const {
    drop_hints(info);
    std::vector sorted(stages.begin(), stages.end());
    std::ranges::sort(sorted, {}, &VkPipelineShaderStageCreateInfo::stage);
    info.stageCount = static_cast<uint32_t>(sorted.size());
    info.pStages = sorted.data();

    const auto has = [&](VkShaderStageFlagBits stage) {
        return std::ranges::count(stages, stage, &VkPipelineShaderStageCreateInfo::stage) != 0;
    };
    const auto dynamic = [&](auto... states) { return (is_dynamic(info, states) || ...); };
    const bool rasterises = info.pRasterizationState == nullptr ||
                            info.pRasterizationState->rasterizerDiscardEnable == VK_FALSE ||
                            dynamic(VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE);
    const Targets targets =
        info.renderPass != VK_NULL_HANDLE
            ? targets_in_pass(name_of(VK_OBJECT_TYPE_RENDER_PASS, to_number(info.renderPass)), info.subpass)
            : targets_without_pass(info.pNext);
    keep_if(has(VK_SHADER_STAGE_VERTEX_BIT) && !dynamic(VK_DYNAMIC_STATE_VERTEX_INPUT_EXT), info.pVertexInputState);
    keep_if(has(VK_SHADER_STAGE_VERTEX_BIT), info.pInputAssemblyState);
    keep_if(has(VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT), info.pTessellationState);
    keep_if(rasterises, info.pViewportState);
    keep_if(rasterises, info.pMultisampleState);
    keep_if(rasterises && targets.depth, info.pDepthStencilState);
    keep_if(rasterises && targets.colour, info.pColorBlendState);

    VkPipelineViewportStateCreateInfo viewport{};
    if (info.pViewportState != nullptr) {
        viewport = *std::exchange(info.pViewportState, &viewport);
        keep_if(!dynamic(VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT), viewport.pViewports);
        keep_if(!dynamic(VK_DYNAMIC_STATE_SCISSOR, VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT), viewport.pScissors);
    }
    return describe_as_is(&info);
}

Bytes GameObjects::describe(VkComputePipelineCreateInfo info) const {
    drop_hints(info);
    return describe_as_is(&info);
}

} // namespace preheat::vulkan
