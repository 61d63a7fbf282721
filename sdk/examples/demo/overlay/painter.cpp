#include "painter.hpp"

#include "command_buffer.hpp"
#include "pipeline_state.hpp"

#include <imgui.h>

#include <algorithm>

namespace demo {
namespace {

// The build makes these of the two shaders beside this file.
constexpr uint32_t vertex_shader[] = {
#include "painter.vert.inc"
};
constexpr uint32_t fragment_shader[] = {
#include "painter.frag.inc"
};

std::span<ImDrawList* const> each_of(const ImDrawData& lists) {
    const auto count = static_cast<size_t>(lists.CmdListsCount);
    return {count != 0 ? &lists.CmdLists[0] : nullptr, count};
}

VkRect2D scissor_of(const ImVec4& corners, const ImVec2& window, VkExtent2D target) {
    const auto pixel = [](float place, float size, uint32_t pixels) {
        return static_cast<int32_t>(std::clamp(place, 0.0F, size) * static_cast<float>(pixels) / size);
    };
    const VkOffset2D from{pixel(corners.x, window.x, target.width), pixel(corners.y, window.y, target.height)};
    const VkOffset2D to{pixel(corners.z, window.x, target.width), pixel(corners.w, window.y, target.height)};
    return {from,
            {static_cast<uint32_t>(std::max(to.x - from.x, 0)), static_cast<uint32_t>(std::max(to.y - from.y, 0))}};
}

} // namespace

Painter::Painter(const Gpu& gpu, VkFormat target_format) : m_gpu(gpu), m_font_storage(gpu) {
    make_layout(upload_font());
    make_pipeline(target_format);
}

Image Painter::upload_font() {
    unsigned char* pixels = nullptr;
    int width = 0;
    int height = 0;
    ImGui::GetIO().Fonts->GetTexDataAsAlpha8(&pixels, &width, &height);
    const VkExtent2D size{static_cast<uint32_t>(width), static_cast<uint32_t>(height)};
    const Image font =
        m_font_storage.image(size, VK_FORMAT_R8_UNORM, VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT);
    Storage staging{m_gpu};
    const Buffer source =
        staging.buffer(std::as_bytes(std::span{pixels, size.width * size.height}), VK_BUFFER_USAGE_TRANSFER_SRC_BIT);

    constexpr VkImageLayout as_target = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
    CommandBuffer commands{m_gpu};
    commands.begin();
    transition(commands, font, VK_IMAGE_LAYOUT_UNDEFINED, as_target);
    const VkBufferImageCopy whole{.imageSubresource = {font.aspect, 0, 0, 1},
                                  .imageExtent = {size.width, size.height, 1}};
    vkCmdCopyBufferToImage(commands, source.handle, font.handle, as_target, 1, &whole);
    transition(commands, font, as_target, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL);
    commands.finish();
    return font;
}

void Painter::make_layout(const Image& font) {
    VkDevice device = m_gpu.device;
    constexpr VkDescriptorPoolSize one_texture{VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1};
    const VkDescriptorSetLayoutBinding binding{0, one_texture.type, 1, VK_SHADER_STAGE_FRAGMENT_BIT};
    const VkDescriptorSetLayoutCreateInfo set_info{
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = 1, .pBindings = &binding};
    VkDescriptorSetLayout set_layout =
        m_cleanup.make(device, vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout, set_info);
    const VkPushConstantRange window_size{VK_SHADER_STAGE_VERTEX_BIT, 0, sizeof(ImVec2)};
    const VkPipelineLayoutCreateInfo layout{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                            .setLayoutCount = 1,
                                            .pSetLayouts = &set_layout,
                                            .pushConstantRangeCount = 1,
                                            .pPushConstantRanges = &window_size};
    m_layout = m_cleanup.make(device, vkCreatePipelineLayout, vkDestroyPipelineLayout, layout);

    const VkDescriptorPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                          .maxSets = 1,
                                          .poolSizeCount = 1,
                                          .pPoolSizes = &one_texture};
    const VkDescriptorSetAllocateInfo set{
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
        .descriptorPool = m_cleanup.make(device, vkCreateDescriptorPool, vkDestroyDescriptorPool, pool),
        .descriptorSetCount = 1,
        .pSetLayouts = &set_layout};
    check(vkAllocateDescriptorSets(device, &set, &m_set), "making the menu");
    const VkDescriptorImageInfo texture{m_font_storage.sampler(VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE, false), font.view,
                                        VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL};
    const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                     .dstSet = m_set,
                                     .descriptorCount = 1,
                                     .descriptorType = one_texture.type,
                                     .pImageInfo = &texture};
    vkUpdateDescriptorSets(device, 1, &write, 0, nullptr);
}

void Painter::make_pipeline(VkFormat target_format) {
    Cleanup modules;
    const auto stage = [&](VkShaderStageFlagBits kind, std::span<const uint32_t> words) {
        const VkShaderModuleCreateInfo code{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                            .codeSize = words.size_bytes(),
                                            .pCode = words.data()};
        return VkPipelineShaderStageCreateInfo{
            .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
            .stage = kind,
            .module = modules.make(m_gpu.device, vkCreateShaderModule, vkDestroyShaderModule, code),
            .pName = "main"};
    };
    const std::array stages{stage(VK_SHADER_STAGE_VERTEX_BIT, vertex_shader),
                            stage(VK_SHADER_STAGE_FRAGMENT_BIT, fragment_shader)};
    const VkVertexInputBindingDescription binding{0, sizeof(ImDrawVert), VK_VERTEX_INPUT_RATE_VERTEX};
    const VkVertexInputAttributeDescription attributes[] = {
        {0, 0, VK_FORMAT_R32G32_SFLOAT, offsetof(ImDrawVert, pos)},
        {1, 0, VK_FORMAT_R32G32_SFLOAT, offsetof(ImDrawVert, uv)},
        {2, 0, VK_FORMAT_R8G8B8A8_UNORM, offsetof(ImDrawVert, col)}};
    const VkPipelineVertexInputStateCreateInfo vertices{.sType =
                                                            VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
                                                        .vertexBindingDescriptionCount = 1,
                                                        .pVertexBindingDescriptions = &binding,
                                                        .vertexAttributeDescriptionCount = std::size(attributes),
                                                        .pVertexAttributeDescriptions = attributes};
    const VkPipelineRenderingCreateInfo target{.sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                                               .colorAttachmentCount = 1,
                                               .pColorAttachmentFormats = &target_format};

    PipelineState state{{.pass = Pass::post, .blend = Blend::alpha, .two_sided = true}};
    state.info.pNext = &target;
    state.info.stageCount = stages.size();
    state.info.pStages = stages.data();
    state.info.pVertexInputState = &vertices;
    state.info.layout = m_layout;
    check(vkCreateGraphicsPipelines(m_gpu.device, VK_NULL_HANDLE, 1, &state.info, nullptr, &m_pipeline),
          "making the menu");
    m_cleanup.add([this] { vkDestroyPipeline(m_gpu.device, m_pipeline, nullptr); });
}

void Painter::bind_triangles(VkCommandBuffer commands, const ImDrawData& lists) {
    const VkDeviceSize vertices_at = 0;
    const size_t indices_at = static_cast<size_t>(lists.TotalVtxCount) * sizeof(ImDrawVert);
    const size_t size = indices_at + static_cast<size_t>(lists.TotalIdxCount) * sizeof(ImDrawIdx);
    if (size > m_triangles.bytes.size()) {
        m_triangles = m_triangle_storage.emplace(m_gpu).buffer(2 * size, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT |
                                                                             VK_BUFFER_USAGE_INDEX_BUFFER_BIT);
    }
    auto vertices = m_triangles.bytes.begin();
    auto indices = m_triangles.bytes.subspan(indices_at).begin();
    for (const ImDrawList* list : each_of(lists)) {
        vertices = std::ranges::copy(as_bytes(std::span{list->VtxBuffer.begin(), list->VtxBuffer.end()}), vertices).out;
        indices = std::ranges::copy(as_bytes(std::span{list->IdxBuffer.begin(), list->IdxBuffer.end()}), indices).out;
    }
    static_assert(sizeof(ImDrawIdx) == sizeof(uint16_t));
    vkCmdBindVertexBuffers(commands, 0, 1, &m_triangles.handle, &vertices_at);
    vkCmdBindIndexBuffer(commands, m_triangles.handle, indices_at, VK_INDEX_TYPE_UINT16);
}

void Painter::paint(VkCommandBuffer commands, const Image& target, const ImDrawData& lists) {
    if (lists.TotalIdxCount == 0 || lists.DisplaySize.x <= 0 || lists.DisplaySize.y <= 0) {
        return;
    }
    const VkRenderingAttachmentInfo attachment{.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                               .imageView = target.view,
                                               .imageLayout = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL,
                                               .loadOp = VK_ATTACHMENT_LOAD_OP_LOAD};
    const VkRenderingInfo pass{.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                               .renderArea = {{}, target.size},
                               .layerCount = 1,
                               .colorAttachmentCount = 1,
                               .pColorAttachments = &attachment};
    vkCmdBeginRendering(commands, &pass);
    const VkViewport whole{0, 0, static_cast<float>(target.size.width), static_cast<float>(target.size.height), 0, 1};
    vkCmdSetViewport(commands, 0, 1, &whole);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, m_pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, m_layout, 0, 1, &m_set, 0, nullptr);
    vkCmdPushConstants(commands, m_layout, VK_SHADER_STAGE_VERTEX_BIT, 0, sizeof(ImVec2), &lists.DisplaySize);
    bind_triangles(commands, lists);

    uint32_t first_index = 0;
    int32_t first_vertex = 0;
    for (const ImDrawList* list : each_of(lists)) {
        for (const ImDrawCmd& draw : list->CmdBuffer) {
            const VkRect2D scissor = scissor_of(draw.ClipRect, lists.DisplaySize, target.size);
            vkCmdSetScissor(commands, 0, 1, &scissor);
            vkCmdDrawIndexed(commands, draw.ElemCount, 1, first_index + draw.IdxOffset, first_vertex, 0);
        }
        first_index += static_cast<uint32_t>(list->IdxBuffer.Size);
        first_vertex += list->VtxBuffer.Size;
    }
    vkCmdEndRendering(commands);
}

} // namespace demo
