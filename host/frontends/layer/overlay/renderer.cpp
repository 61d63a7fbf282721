#include "host/frontends/layer/overlay/renderer.hpp"

#include "host/core/base/error.hpp"
#include "host/vulkan/device/memory_types.hpp"

#include <algorithm>
#include <cstring>
#include <map>

namespace preheat::layer::overlay {
namespace {

using vulkan::check;
using vulkan::handle_of;

// Clears each rectangle inside a render pass. It needs a colour attachment and a graphics queue.
class ClearRenderer final : public Renderer {
public:
    ClearRenderer(const Commands& vk, const SwapchainFacts& swapchain)
        : m_vk(vk), m_swapchain(swapchain), m_palette(swapchain.format, swapchain.colour_space) {
        const VkAttachmentDescription attachment{.format = swapchain.format,
                                                 .samples = VK_SAMPLE_COUNT_1_BIT,
                                                 .loadOp = VK_ATTACHMENT_LOAD_OP_LOAD,
                                                 .storeOp = VK_ATTACHMENT_STORE_OP_STORE,
                                                 .stencilLoadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
                                                 .stencilStoreOp = VK_ATTACHMENT_STORE_OP_DONT_CARE,
                                                 .initialLayout = layout,
                                                 .finalLayout = layout};
        const VkAttachmentReference reference{0, layout};
        const VkSubpassDescription subpass{.colorAttachmentCount = 1, .pColorAttachments = &reference};
        const VkRenderPassCreateInfo info{.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                                          .attachmentCount = 1,
                                          .pAttachments = &attachment,
                                          .subpassCount = 1,
                                          .pSubpasses = &subpass};
        m_render_pass = PREHEAT_CREATE(vk, RenderPass, info);
    }

    [[nodiscard]] Access access() const override {
        return {layout, VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
                VK_ACCESS_COLOR_ATTACHMENT_READ_BIT | VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT};
    }

    Objects record(VkCommandBuffer commands, VkImage image, const Picture& picture) override {
        const VkRenderPassBeginInfo begin{.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                          .renderPass = handle_of<VkRenderPass>(m_render_pass),
                                          .framebuffer = framebuffer_of(image),
                                          .renderArea = picture.panel};
        m_vk.vkCmdBeginRenderPass(commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
        for (const Colour colour : all_colours) {
            std::vector<VkClearRect> rectangles;
            for (const VkRect2D& rectangle : picture.of(colour)) {
                rectangles.push_back({rectangle, 0, 1});
            }
            if (!rectangles.empty()) {
                const VkClearAttachment clear{VK_IMAGE_ASPECT_COLOR_BIT, 0, {m_palette.clear_value(colour)}};
                m_vk.vkCmdClearAttachments(commands, 1, &clear, static_cast<uint32_t>(rectangles.size()),
                                           rectangles.data());
            }
        }
        m_vk.vkCmdEndRenderPass(commands);
        return {};
    }

private:
    static constexpr VkImageLayout layout = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL;
    struct Target {
        vulkan::SharedHandle view;
        vulkan::SharedHandle framebuffer;
    };

    // It is made at first use, since an image may have no memory until the game has acquired it.
    VkFramebuffer framebuffer_of(VkImage image) {
        Target& target = m_targets[vulkan::to_number(image)];
        if (!target.framebuffer) {
            // With a mutable format, the image may have a usage that only its other formats support.
            const VkImageViewUsageCreateInfo usage{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_USAGE_CREATE_INFO,
                                                   .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT};
            const bool is_mutable = (m_swapchain.flags & VK_SWAPCHAIN_CREATE_MUTABLE_FORMAT_BIT_KHR) != 0;
            const VkImageViewCreateInfo view_info{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                                  .pNext = is_mutable ? &usage : nullptr,
                                                  .image = image,
                                                  .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                                  .format = m_swapchain.format,
                                                  .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
            target.view = PREHEAT_CREATE(m_vk, ImageView, view_info);
            const auto view = handle_of<VkImageView>(target.view);
            const VkFramebufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                               .renderPass = handle_of<VkRenderPass>(m_render_pass),
                                               .attachmentCount = 1,
                                               .pAttachments = &view,
                                               .width = m_swapchain.extent.width,
                                               .height = m_swapchain.extent.height,
                                               .layers = 1};
            target.framebuffer = PREHEAT_CREATE(m_vk, Framebuffer, info);
        }
        return handle_of<VkFramebuffer>(target.framebuffer);
    }

    const Commands& m_vk;
    const SwapchainFacts m_swapchain;
    const Palette m_palette;
    vulkan::SharedHandle m_render_pass;
    std::map<uint64_t, Target> m_targets; // By image.
};

// Fills the panel's texels on the CPU, and copies them. It needs a transfer destination, and no graphics queue.
class CopyRenderer final : public Renderer {
public:
    CopyRenderer(const Commands& vk, const SwapchainFacts& swapchain)
        : m_vk(vk), m_palette(swapchain.format, swapchain.colour_space) {}

    [[nodiscard]] Access access() const override {
        return {VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT};
    }

    Objects record(VkCommandBuffer commands, VkImage image, const Picture& picture) override {
        const Bytes texels = rasterise(picture);
        const Buffer& buffer = unused_buffer(texels.size());
        std::memcpy(buffer.mapped, texels.data(), texels.size());
        const auto [offset, extent] = picture.panel;
        const VkBufferImageCopy region{.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                       .imageOffset = {offset.x, offset.y, 0},
                                       .imageExtent = {extent.width, extent.height, 1}};
        m_vk.vkCmdCopyBufferToImage(commands, handle_of<VkBuffer>(buffer.handle), image, access().layout, 1, &region);
        return {buffer.memory, buffer.handle};
    }

private:
    struct Buffer {
        size_t size = 0;
        vulkan::SharedHandle memory;
        vulkan::SharedHandle handle;
        void* mapped = nullptr;
    };

    [[nodiscard]] Bytes rasterise(const Picture& picture) const {
        const size_t texel_size = m_palette.texel(Colour::background).size();
        const size_t row_size = picture.panel.extent.width * texel_size;
        Bytes texels(row_size * picture.panel.extent.height, '\0');
        for (const Colour colour : all_colours) {
            for (const auto& [offset, extent] : picture.of(colour)) {
                char* first_row = texels.data() + static_cast<size_t>(offset.y - picture.panel.offset.y) * row_size +
                                  static_cast<size_t>(offset.x - picture.panel.offset.x) * texel_size;
                for (size_t x = 0; x != extent.width; ++x) {
                    std::memcpy(first_row + x * texel_size, m_palette.texel(colour).data(), texel_size);
                }
                for (size_t y = 1; y < extent.height; ++y) {
                    std::memcpy(first_row + y * row_size, first_row, extent.width * texel_size);
                }
            }
        }
        return texels;
    }

    // A buffer is in use for as long as a caller holds what record() has returned.
    const Buffer& unused_buffer(size_t size) {
        const auto is_unused = [](const Buffer& buffer) { return buffer.handle.use_count() == 1; };
        std::erase_if(m_buffers, [&](const Buffer& buffer) { return is_unused(buffer) && buffer.size < size; });
        const auto found = std::ranges::find_if(m_buffers, is_unused);
        return found != m_buffers.end() ? *found : m_buffers.emplace_back(create_buffer(size));
    }

    [[nodiscard]] Buffer create_buffer(size_t size) const {
        const VkBufferCreateInfo info{
            .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size, .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT};
        Buffer buffer{.size = size, .handle = PREHEAT_CREATE(m_vk, Buffer, info)};
        VkMemoryRequirements needs{};
        m_vk.vkGetBufferMemoryRequirements(m_vk.device, handle_of<VkBuffer>(buffer.handle), &needs);
        const uint32_t type = vulkan::host_coherent_memory_type(m_vk.memory, needs.memoryTypeBits);
        const VkMemoryAllocateInfo allocation{
            .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = needs.size, .memoryTypeIndex = type};
        buffer.memory = m_vk.create("vkAllocateMemory", m_vk.vkAllocateMemory, m_vk.vkFreeMemory, allocation);
        const auto memory = handle_of<VkDeviceMemory>(buffer.memory);
        check(m_vk.vkBindBufferMemory(m_vk.device, handle_of<VkBuffer>(buffer.handle), memory, 0),
              "vkBindBufferMemory");
        check(m_vk.vkMapMemory(m_vk.device, memory, 0, VK_WHOLE_SIZE, 0, &buffer.mapped), "vkMapMemory");
        return buffer;
    }

    const Commands& m_vk;
    const Palette m_palette;
    std::vector<Buffer> m_buffers;
};

} // namespace

std::unique_ptr<Renderer> create_renderer(const Commands& vk, const SwapchainFacts& swapchain, VkQueueFlags queue) {
    if ((swapchain.flags & VK_SWAPCHAIN_CREATE_PROTECTED_BIT_KHR) != 0 ||
        swapchain.present_mode == VK_PRESENT_MODE_SHARED_DEMAND_REFRESH_KHR ||
        swapchain.present_mode == VK_PRESENT_MODE_SHARED_CONTINUOUS_REFRESH_KHR) {
        fail("the swapchain's images are protected, or shared with the display");
    }
    if ((swapchain.usage & VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT) != 0 && (queue & VK_QUEUE_GRAPHICS_BIT) != 0) {
        return std::make_unique<ClearRenderer>(vk, swapchain);
    }
    // Another kind of queue may be unable to copy a part of an image.
    if ((queue & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT)) == 0) {
        fail("the game presents from a queue that has neither graphics nor compute");
    }
    if ((swapchain.usage & VK_IMAGE_USAGE_TRANSFER_DST_BIT) == 0) {
        fail("the swapchain's images are no transfer destinations, and the queue that presents cannot render to them");
    }
    return std::make_unique<CopyRenderer>(vk, swapchain);
}

} // namespace preheat::layer::overlay
