#include "host/vulkan/pipelines/generic_form.hpp"

#include "host/vulkan/pipelines/layouts.hpp"
#include "host/vulkan/pipelines/library_split.hpp"
#include "host/vulkan/pipelines/pipeline_kind.hpp"

namespace preheat::vulkan {
namespace {

// The state that most pipelines have: one viewport, filled polygons and one sample. The rest is dynamic.
constexpr VkPipelineViewportStateCreateInfo generic_viewport{
    .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, .viewportCount = 1, .scissorCount = 1};
constexpr VkPipelineRasterizationStateCreateInfo generic_raster{
    .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
constexpr VkPipelineMultisampleStateCreateInfo generic_samples{
    .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO, .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};

Bytes generic_render_pass(uint32_t colour_attachments) {
    constexpr VkImageLayout layout = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL;
    const std::vector attachments(colour_attachments, VkAttachmentDescription{.format = VK_FORMAT_R8G8B8A8_UNORM,
                                                                              .samples = VK_SAMPLE_COUNT_1_BIT,
                                                                              .initialLayout = layout,
                                                                              .finalLayout = layout});
    std::vector<VkAttachmentReference> references(colour_attachments);
    for (uint32_t index = 0; index != colour_attachments; ++index) {
        references[index] = {index, layout};
    }
    const VkSubpassDescription subpass{.colorAttachmentCount = colour_attachments,
                                       .pColorAttachments = references.data()};
    const VkRenderPassCreateInfo info{.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                                      .attachmentCount = colour_attachments,
                                      .pAttachments = attachments.data(),
                                      .subpassCount = 1,
                                      .pSubpasses = &subpass};
    return PlaceholderHandles::describe(&info);
}

template <class RenderPassInfo> uint32_t colour_count(const RenderPassInfo& pass, uint32_t subpass) {
    const auto subpasses = span_of(pass.pSubpasses, pass.subpassCount);
    return subpass < subpasses.size() ? subpasses[subpass].colorAttachmentCount : 0;
}

template <class Info> void make_layout_generic(Info& info, PlaceholderHandles& placeholders) {
    if (info.layout != VK_NULL_HANDLE) {
        info.layout = placeholders.add<VkPipelineLayout>(
            generic_layout(PlaceholderHandles::name_of(info.layout), stages_of(info).front().stage));
    }
}

std::optional<Bytes> generic_form_of(VkComputePipelineCreateInfo info) {
    PlaceholderHandles placeholders;
    make_layout_generic(info, placeholders);
    return PlaceholderHandles::describe(&info);
}

std::optional<Bytes> generic_form_of(VkGraphicsPipelineCreateInfo info) {
    const auto* library = find_chained<VkGraphicsPipelineLibraryCreateInfoEXT>(
        info.pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT);
    if (library == nullptr) {
        return std::nullopt;
    }
    PlaceholderHandles placeholders;
    make_layout_generic(info, placeholders);
    if (info.renderPass != VK_NULL_HANDLE) {
        info.renderPass = placeholders.add<VkRenderPass>(generic_render_pass(colour_attachments_of(info)));
        info.subpass = 0;
    }
    info.pViewportState = info.pViewportState != nullptr ? &generic_viewport : nullptr;
    info.pRasterizationState = info.pRasterizationState != nullptr ? &generic_raster : nullptr;
    info.pMultisampleState = info.pMultisampleState != nullptr ? &generic_samples : nullptr;
    const std::vector<VkDynamicState> states = lifted_states(library->flags);
    const VkPipelineDynamicStateCreateInfo dynamic{.sType = VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
                                                   .dynamicStateCount = static_cast<uint32_t>(states.size()),
                                                   .pDynamicStates = states.data()};
    info.pDynamicState = &dynamic;
    return PlaceholderHandles::describe(&info);
}

} // namespace

BuildUnit generic_library(const ReflectedStage& shader, ByteView layout, std::optional<uint32_t> colour_attachments) {
    PlaceholderHandles placeholders;
    VkGraphicsPipelineCreateInfo whole{.pViewportState = &generic_viewport,
                                       .pRasterizationState = &generic_raster,
                                       .pMultisampleState = &generic_samples};
    if (colour_attachments) {
        whole.renderPass = placeholders.add<VkRenderPass>(generic_render_pass(*colour_attachments));
    }
    return library_unit(shader.info.stage == VK_SHADER_STAGE_FRAGMENT_BIT ? fragment_shader : pre_raster_shaders, whole,
                        {&shader, 1}, layout, StaticState::lifted);
}

std::optional<Bytes> generic_form(const BuildUnit& unit) {
    if (unit.modules.size() != 1) {
        return std::nullopt;
    }
    PlaceholderHandles placeholders;
    return visit_declared_pipeline(placeholders.read(unit.description),
                                   [](const auto& info) { return generic_form_of(info); });
}

uint32_t colour_attachments_of(const VkGraphicsPipelineCreateInfo& info) {
    PlaceholderHandles placeholders;
    const CreateInfo pass = placeholders.read(PlaceholderHandles::name_of(info.renderPass));
    return pass.type() == VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO
               ? colour_count(pass.as<VkRenderPassCreateInfo>(), info.subpass)
               : colour_count(pass.as<VkRenderPassCreateInfo2>(), info.subpass);
}

} // namespace preheat::vulkan
