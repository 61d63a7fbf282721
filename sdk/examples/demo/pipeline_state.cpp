#include "pipeline_state.hpp"

#include "meshes.hpp"

#include <cstddef>

namespace demo {
namespace {

constexpr VkVertexInputBindingDescription vertex_binding{0, sizeof(Vertex), VK_VERTEX_INPUT_RATE_VERTEX};
constexpr std::array<VkVertexInputAttributeDescription, 3> attributes{{
    {0, 0, VK_FORMAT_R32G32B32_SFLOAT, offsetof(Vertex, position)},
    {1, 0, VK_FORMAT_R32G32B32_SFLOAT, offsetof(Vertex, normal)},
    {2, 0, VK_FORMAT_R32G32_SFLOAT, offsetof(Vertex, coordinates)},
}};
constexpr VkPipelineInputAssemblyStateCreateInfo triangles{
    .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
    .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
constexpr VkPipelineViewportStateCreateInfo one_viewport{
    .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, .viewportCount = 1, .scissorCount = 1};
constexpr VkPipelineMultisampleStateCreateInfo one_sample{
    .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO, .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
constexpr std::array dynamic_states{VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR};
constexpr VkPipelineDynamicStateCreateInfo dynamic{.sType = VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
                                                   .dynamicStateCount = dynamic_states.size(),
                                                   .pDynamicStates = dynamic_states.data()};

} // namespace

PipelineState::PipelineState(const Look& look) {
    const uint32_t colour_count = look.pass == Pass::shadow ? 0 : 1;
    m_targets = {.sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                 .colorAttachmentCount = colour_count,
                 .pColorAttachmentFormats = look.pass == Pass::post ? &picture_format : &scene_format,
                 .depthAttachmentFormat = look.pass == Pass::shadow  ? shadow_format
                                          : look.pass == Pass::scene ? depth_format
                                                                     : VK_FORMAT_UNDEFINED};
    m_vertices = {.sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
                  .vertexBindingDescriptionCount = look.vertices == Vertices::none ? 0U : 1U,
                  .pVertexBindingDescriptions = &vertex_binding,
                  .vertexAttributeDescriptionCount = static_cast<uint32_t>(look.vertices),
                  .pVertexAttributeDescriptions = attributes.data()};
    m_raster = {.sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
                .cullMode = look.two_sided ? VK_CULL_MODE_NONE : VK_CULL_MODE_BACK_BIT,
                .frontFace = VK_FRONT_FACE_COUNTER_CLOCKWISE,
                .lineWidth = 1};
    m_depth = {.sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
               .depthTestEnable = look.pass != Pass::post,
               .depthWriteEnable = look.pass != Pass::post && look.blend == Blend::opaque,
               .depthCompareOp = VK_COMPARE_OP_LESS_OR_EQUAL};
    m_blend = {.blendEnable = look.blend != Blend::opaque,
               .srcColorBlendFactor = VK_BLEND_FACTOR_SRC_ALPHA,
               .dstColorBlendFactor =
                   look.blend == Blend::additive ? VK_BLEND_FACTOR_ONE : VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
               .dstAlphaBlendFactor = VK_BLEND_FACTOR_ONE,
               .colorWriteMask = VK_COLOR_COMPONENT_R_BIT | VK_COLOR_COMPONENT_G_BIT | VK_COLOR_COMPONENT_B_BIT |
                                 VK_COLOR_COMPONENT_A_BIT};
    m_blends = {.sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                .attachmentCount = colour_count,
                .pAttachments = &m_blend};
    info = {.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
            .pNext = &m_targets,
            .pVertexInputState = &m_vertices,
            .pInputAssemblyState = &triangles,
            .pViewportState = &one_viewport,
            .pRasterizationState = &m_raster,
            .pMultisampleState = &one_sample,
            .pDepthStencilState = &m_depth,
            .pColorBlendState = &m_blends,
            .pDynamicState = &dynamic};
}

} // namespace demo
