#pragma once
#include "looks.hpp"

#include <vulkan/vulkan_core.h>

namespace demo {

constexpr VkFormat shadow_format = VK_FORMAT_D16_UNORM;
constexpr VkFormat depth_format = VK_FORMAT_D32_SFLOAT;
constexpr VkFormat scene_format = VK_FORMAT_R16G16B16A16_SFLOAT;
constexpr VkFormat picture_format = VK_FORMAT_R8G8B8A8_UNORM;

// A look as Vulkan wants it: a create-info without stages or layout, and everything that it points to.
class PipelineState {
public:
    explicit PipelineState(const Look& look);
    PipelineState(const PipelineState&) = delete;
    PipelineState& operator=(const PipelineState&) = delete;

    VkGraphicsPipelineCreateInfo info{};

private:
    VkPipelineRenderingCreateInfo m_targets{};
    VkPipelineVertexInputStateCreateInfo m_vertices{};
    VkPipelineRasterizationStateCreateInfo m_raster{};
    VkPipelineDepthStencilStateCreateInfo m_depth{};
    VkPipelineColorBlendAttachmentState m_blend{};
    VkPipelineColorBlendStateCreateInfo m_blends{};
};

} // namespace demo
