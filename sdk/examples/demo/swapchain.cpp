#include "swapchain.hpp"

#include <algorithm>
#include <stdexcept>

namespace demo {

constexpr VkImageLayout as_attachment = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL;

Swapchain::Swapchain(const Gpu& gpu, Window& window, preheat_game* game, const preheat_device* device)
    : m_gpu(gpu), m_window(window), m_commands(gpu), m_surface(window.create_surface(gpu.instance)) {
    m_surface_cleanup.add([this] { vkDestroySurfaceKHR(m_gpu.instance, m_surface, nullptr); });
    VkBool32 presents = VK_FALSE;
    vkGetPhysicalDeviceSurfaceSupportKHR(gpu.physical_device, gpu.queue_family, m_surface, &presents);
    if (presents == VK_FALSE) {
        throw std::runtime_error(gpu.name + " cannot draw to this display. Leave out --window.");
    }
    choose_format();
    m_draw_overlay = window.make_overlay(gpu, m_format.format, game, device);
}

void Swapchain::choose_format() {
    // The picture is gamma-encoded already, and a copy to an sRGB format would encode it again.
    const auto formats =
        list_of<VkSurfaceFormatKHR>(vkGetPhysicalDeviceSurfaceFormatsKHR, m_gpu.physical_device, m_surface);
    const auto format = std::find_if(formats.begin(), formats.end(), [](const VkSurfaceFormatKHR& one) {
        return one.format == VK_FORMAT_B8G8R8A8_UNORM || one.format == VK_FORMAT_R8G8B8A8_UNORM;
    });
    if (format == formats.end()) {
        throw std::runtime_error("This display has no format of 8 bits a colour. Leave out --window.");
    }
    m_format = *format;
}

void Swapchain::recreate() {
    m_swapchain_cleanup.run();
    VkSurfaceCapabilitiesKHR limits;
    check(vkGetPhysicalDeviceSurfaceCapabilitiesKHR(m_gpu.physical_device, m_surface, &limits), "sizing the window");
    const VkExtent2D wanted = m_window.size();
    m_size = {std::clamp(wanted.width, limits.minImageExtent.width, limits.maxImageExtent.width),
              std::clamp(wanted.height, limits.minImageExtent.height, limits.maxImageExtent.height)};

    const VkSwapchainCreateInfoKHR info{.sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
                                        .surface = m_surface,
                                        .minImageCount = limits.minImageCount,
                                        .imageFormat = m_format.format,
                                        .imageColorSpace = m_format.colorSpace,
                                        .imageExtent = m_size,
                                        .imageArrayLayers = 1,
                                        .imageUsage =
                                            VK_IMAGE_USAGE_TRANSFER_DST_BIT | VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
                                        .preTransform = limits.currentTransform,
                                        .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
                                        .presentMode = VK_PRESENT_MODE_FIFO_KHR,
                                        .clipped = VK_TRUE};
    m_swapchain = m_swapchain_cleanup.make(m_gpu.device, vkCreateSwapchainKHR, vkDestroySwapchainKHR, info);
    m_images.clear();
    for (VkImage image : list_of<VkImage>(vkGetSwapchainImagesKHR, m_gpu.device, m_swapchain)) {
        const VkImageViewCreateInfo whole{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                          .image = image,
                                          .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                          .format = m_format.format,
                                          .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
        VkImageView view = m_swapchain_cleanup.make(m_gpu.device, vkCreateImageView, vkDestroyImageView, whole);
        m_images.push_back({.handle = image, .view = view, .size = m_size});
    }

    const auto make_semaphore = [&] {
        const VkSemaphoreCreateInfo semaphore{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
        return m_swapchain_cleanup.make(m_gpu.device, vkCreateSemaphore, vkDestroySemaphore, semaphore);
    };
    m_acquired = make_semaphore();
    m_copied.resize(m_images.size());
    std::generate(m_copied.begin(), m_copied.end(), make_semaphore);
    m_swapchain_cleanup.add([this] { vkQueueWaitIdle(m_gpu.queue); });
}

void Swapchain::show(const Image& picture) {
    const VkExtent2D size = m_window.size();
    if (size.width == 0 || size.height == 0) {
        return;
    }
    if (m_stale || size.width != m_size.width || size.height != m_size.height) {
        recreate();
    }
    uint32_t index = 0;
    VkResult result = vkAcquireNextImageKHR(m_gpu.device, m_swapchain, UINT64_MAX, m_acquired, VK_NULL_HANDLE, &index);
    if (result == VK_SUCCESS || result == VK_SUBOPTIMAL_KHR) {
        m_commands.begin();
        copy(picture, m_images[index]);
        m_draw_overlay(m_commands, m_images[index]);
        transition(m_commands, m_images[index], as_attachment, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
        m_commands.finish(m_acquired, m_copied[index]);
        const VkPresentInfoKHR info{.sType = VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
                                    .waitSemaphoreCount = 1,
                                    .pWaitSemaphores = &m_copied[index],
                                    .swapchainCount = 1,
                                    .pSwapchains = &m_swapchain,
                                    .pImageIndices = &index};
        result = vkQueuePresentKHR(m_gpu.queue, &info);
    }
    m_stale = result == VK_SUBOPTIMAL_KHR || result == VK_ERROR_OUT_OF_DATE_KHR;
    if (!m_stale) {
        check(result, "showing a frame");
    }
}

void Swapchain::copy(const Image& picture, const Image& target) {
    constexpr VkImageLayout as_target = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
    transition(m_commands, target, VK_IMAGE_LAYOUT_UNDEFINED, as_target);
    const VkClearColorValue black{{0, 0, 0, 1}};
    const VkImageSubresourceRange whole{target.aspect, 0, 1, 0, 1};
    vkCmdClearColorImage(m_commands, target.handle, as_target, &black, 1, &whole);
    transition(m_commands, target, as_target, as_target);

    const auto corner = [](uint32_t x, uint32_t y, int32_t z) {
        return VkOffset3D{static_cast<int32_t>(x), static_cast<int32_t>(y), z};
    };
    const VkExtent2D from = picture.size;
    const uint32_t width = std::clamp(m_size.height * from.width / from.height, 1U, m_size.width);
    const uint32_t height = std::clamp(m_size.width * from.height / from.width, 1U, m_size.height);
    const uint32_t left = (m_size.width - width) / 2;
    const uint32_t top = (m_size.height - height) / 2;
    const VkImageBlit fitted{.srcSubresource = {picture.aspect, 0, 0, 1},
                             .srcOffsets = {{}, corner(from.width, from.height, 1)},
                             .dstSubresource = {target.aspect, 0, 0, 1},
                             .dstOffsets = {corner(left, top, 0), corner(left + width, top + height, 1)}};
    vkCmdBlitImage(m_commands, picture.handle, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, target.handle, as_target, 1,
                   &fitted, VK_FILTER_LINEAR);
    transition(m_commands, target, as_target, as_attachment);
}

} // namespace demo
