// The picture changes a few times a second, so each step waits for the one before it, and there are no semaphores.
#include "host/tools/window/program/presenter.hpp"

#include "host/core/base/error.hpp"
#include "host/vulkan/device/memory_types.hpp"
#include "host/vulkan/device/results.hpp"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

#include <algorithm>
#include <cstring>

namespace preheat::window {
namespace {

using vulkan::check;
using vulkan::list_of;

VkInstance create_instance() {
    VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO};
    info.ppEnabledExtensionNames = glfwGetRequiredInstanceExtensions(&info.enabledExtensionCount);
    if (info.ppEnabledExtensionNames == nullptr) {
        fail("no Vulkan driver can draw to a window");
    }
    VkInstance instance = VK_NULL_HANDLE;
    check(vkCreateInstance(&info, nullptr, &instance), "vkCreateInstance");
    return instance;
}

// The lowest is the best. Where there are two GPUs, the integrated one usually drives the screen.
int rank_of(VkPhysicalDevice device) {
    VkPhysicalDeviceProperties properties{};
    vkGetPhysicalDeviceProperties(device, &properties);
    if (properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU) {
        return 0;
    }
    return properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU ? 2 : 1;
}

std::optional<uint32_t> presenting_family(VkPhysicalDevice device, VkSurfaceKHR surface) {
    uint32_t count = 0;
    vkGetPhysicalDeviceQueueFamilyProperties(device, &count, nullptr);
    std::vector<VkQueueFamilyProperties> families(count);
    vkGetPhysicalDeviceQueueFamilyProperties(device, &count, families.data());
    for (uint32_t family = 0; family != families.size(); ++family) {
        VkBool32 can_present = VK_FALSE;
        vkGetPhysicalDeviceSurfaceSupportKHR(device, family, surface, &can_present);
        if (can_present == VK_TRUE && (families[family].queueFlags & VK_QUEUE_GRAPHICS_BIT) != 0) {
            return family;
        }
    }
    return std::nullopt;
}

// A copy converts nothing, so both formats give the same picture.
bool fits_pixels(const VkSurfaceFormatKHR& format) {
    return (format.format == VK_FORMAT_B8G8R8A8_UNORM || format.format == VK_FORMAT_B8G8R8A8_SRGB) &&
           format.colorSpace == VK_COLOR_SPACE_SRGB_NONLINEAR_KHR;
}

} // namespace

Presenter::Presenter(GLFWwindow* window) {
    VkInstance instance = create_instance();
    check(glfwCreateWindowSurface(instance, window, nullptr, &m_surface), "glfwCreateWindowSurface");
    choose_physical_device(instance);
    create_device();
}

void Presenter::choose_physical_device(VkInstance instance) {
    auto devices = list_of<VkPhysicalDevice>("vkEnumeratePhysicalDevices", vkEnumeratePhysicalDevices, instance);
    std::ranges::stable_sort(devices, {}, rank_of);
    for (VkPhysicalDevice device : devices) {
        if (const std::optional<uint32_t> family = presenting_family(device, m_surface)) {
            const auto formats = list_of<VkSurfaceFormatKHR>("vkGetPhysicalDeviceSurfaceFormatsKHR",
                                                             vkGetPhysicalDeviceSurfaceFormatsKHR, device, m_surface);
            if (const auto found = std::ranges::find_if(formats, fits_pixels); found != formats.end()) {
                m_physical_device = device;
                m_queue_family = *family;
                m_format = *found;
                return;
            }
        }
    }
    fail("no Vulkan device can draw to this display");
}

void Presenter::create_device() {
    const float priority = 0;
    const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                        .queueFamilyIndex = m_queue_family,
                                        .queueCount = 1,
                                        .pQueuePriorities = &priority};
    const char* extension = VK_KHR_SWAPCHAIN_EXTENSION_NAME;
    const VkDeviceCreateInfo device{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                    .queueCreateInfoCount = 1,
                                    .pQueueCreateInfos = &queue,
                                    .enabledExtensionCount = 1,
                                    .ppEnabledExtensionNames = &extension};
    check(vkCreateDevice(m_physical_device, &device, nullptr, &m_device), "vkCreateDevice");
    vkGetDeviceQueue(m_device, m_queue_family, 0, &m_queue);

    const VkCommandPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                       .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                       .queueFamilyIndex = m_queue_family};
    VkCommandBufferAllocateInfo commands{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                         .commandBufferCount = 1};
    check(vkCreateCommandPool(m_device, &pool, nullptr, &commands.commandPool), "vkCreateCommandPool");
    check(vkAllocateCommandBuffers(m_device, &commands, &m_commands), "vkAllocateCommandBuffers");
    const VkFenceCreateInfo fence{.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    check(vkCreateFence(m_device, &fence, nullptr, &m_acquired), "vkCreateFence");
}

bool Presenter::create_swapchain(Size window_size) {
    VkSurfaceCapabilitiesKHR surface{};
    check(vkGetPhysicalDeviceSurfaceCapabilitiesKHR(m_physical_device, m_surface, &surface),
          "vkGetPhysicalDeviceSurfaceCapabilitiesKHR");
    if ((surface.supportedUsageFlags & VK_IMAGE_USAGE_TRANSFER_DST_BIT) == 0) {
        fail("the Vulkan device cannot copy to a window");
    }
    // On Wayland it is the swapchain that gives a window its size.
    m_extent = surface.currentExtent.width != UINT32_MAX
                   ? surface.currentExtent
                   : VkExtent2D{static_cast<uint32_t>(window_size.width), static_cast<uint32_t>(window_size.height)};
    if (m_extent.width == 0 || m_extent.height == 0) {
        return false;
    }
    // Every pixel is opaque, so any mode will do.
    const VkCompositeAlphaFlagsKHR first_alpha = surface.supportedCompositeAlpha & -surface.supportedCompositeAlpha;
    const VkSwapchainCreateInfoKHR info{.sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
                                        .surface = m_surface,
                                        .minImageCount = surface.minImageCount,
                                        .imageFormat = m_format.format,
                                        .imageColorSpace = m_format.colorSpace,
                                        .imageExtent = m_extent,
                                        .imageArrayLayers = 1,
                                        .imageUsage = VK_IMAGE_USAGE_TRANSFER_DST_BIT,
                                        .preTransform = surface.currentTransform,
                                        .compositeAlpha = static_cast<VkCompositeAlphaFlagBitsKHR>(first_alpha),
                                        .presentMode = VK_PRESENT_MODE_FIFO_KHR,
                                        .oldSwapchain = m_swapchain};
    check(vkDeviceWaitIdle(m_device), "vkDeviceWaitIdle");
    check(vkCreateSwapchainKHR(m_device, &info, nullptr, &m_swapchain), "vkCreateSwapchainKHR");
    vkDestroySwapchainKHR(m_device, info.oldSwapchain, nullptr);
    m_images = list_of<VkImage>("vkGetSwapchainImagesKHR", vkGetSwapchainImagesKHR, m_device, m_swapchain);
    create_buffer();
    m_window_size = window_size;
    return true;
}

void Presenter::create_buffer() {
    vkDestroyBuffer(m_device, m_buffer, nullptr);
    vkFreeMemory(m_device, m_memory, nullptr);
    const VkBufferCreateInfo buffer{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                    .size = sizeof(uint32_t) * m_extent.width * m_extent.height,
                                    .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT};
    check(vkCreateBuffer(m_device, &buffer, nullptr, &m_buffer), "vkCreateBuffer");
    VkMemoryRequirements needs{};
    vkGetBufferMemoryRequirements(m_device, m_buffer, &needs);
    VkPhysicalDeviceMemoryProperties types{};
    vkGetPhysicalDeviceMemoryProperties(m_physical_device, &types);
    const uint32_t type = vulkan::host_coherent_memory_type(types, needs.memoryTypeBits);
    const VkMemoryAllocateInfo memory{
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = needs.size, .memoryTypeIndex = type};
    check(vkAllocateMemory(m_device, &memory, nullptr, &m_memory), "vkAllocateMemory");
    check(vkBindBufferMemory(m_device, m_buffer, m_memory, 0), "vkBindBufferMemory");
    check(vkMapMemory(m_device, m_memory, 0, VK_WHOLE_SIZE, 0, &m_mapped), "vkMapMemory");
}

void Presenter::copy_buffer_to(VkImage image) {
    const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                         .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    check(vkBeginCommandBuffer(m_commands, &begin), "vkBeginCommandBuffer");
    const auto change_layout = [&](VkImageLayout from, VkAccessFlags before, VkImageLayout to, VkAccessFlags after) {
        const VkImageMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                           .srcAccessMask = before,
                                           .dstAccessMask = after,
                                           .oldLayout = from,
                                           .newLayout = to,
                                           .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                           .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                           .image = image,
                                           .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
        vkCmdPipelineBarrier(m_commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, nullptr,
                             0, nullptr, 1, &barrier);
    };
    change_layout(VK_IMAGE_LAYOUT_UNDEFINED, 0, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, VK_ACCESS_TRANSFER_WRITE_BIT);
    const VkBufferImageCopy whole{.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                  .imageExtent = {m_extent.width, m_extent.height, 1}};
    vkCmdCopyBufferToImage(m_commands, m_buffer, image, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, 1, &whole);
    change_layout(VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, VK_ACCESS_TRANSFER_WRITE_BIT, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR,
                  0);
    check(vkEndCommandBuffer(m_commands), "vkEndCommandBuffer");

    const VkSubmitInfo submit{
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &m_commands};
    check(vkQueueSubmit(m_queue, 1, &submit, VK_NULL_HANDLE), "vkQueueSubmit");
    check(vkQueueWaitIdle(m_queue), "vkQueueWaitIdle");
}

bool Presenter::present(Size window_size, const std::function<Pixels(Size)>& draw) {
    if (window_size != m_window_size && !create_swapchain(window_size)) {
        return false;
    }
    const Pixels pixels = draw({static_cast<int>(m_extent.width), static_cast<int>(m_extent.height)});
    std::memcpy(m_mapped, pixels.data(), pixels.size() * sizeof(uint32_t));

    uint32_t index = 0;
    VkResult result = vkAcquireNextImageKHR(m_device, m_swapchain, UINT64_MAX, VK_NULL_HANDLE, m_acquired, &index);
    if (result >= 0) {
        check(vkWaitForFences(m_device, 1, &m_acquired, VK_TRUE, UINT64_MAX), "vkWaitForFences");
        check(vkResetFences(m_device, 1, &m_acquired), "vkResetFences");
        copy_buffer_to(m_images.at(index));
        const VkPresentInfoKHR info{.sType = VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
                                    .swapchainCount = 1,
                                    .pSwapchains = &m_swapchain,
                                    .pImageIndices = &index};
        result = vkQueuePresentKHR(m_queue, &info);
    }
    if (result == VK_ERROR_OUT_OF_DATE_KHR) {
        m_window_size = {};
        return false;
    }
    check(result == VK_SUBOPTIMAL_KHR ? VK_SUCCESS : result, "presenting");
    return true;
}

} // namespace preheat::window
