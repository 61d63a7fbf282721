// The lowest layer: it gives a program a swapchain of plain images, since neither NVIDIA's driver under Xvfb nor the
// DRM shim can present. Every surface is 640 by 480, and presents are paced at 60 a second. Of the frame whose number
// is in $GAMES_PICTURE_FRAME it logs
//   picture  HASH  COUNT_OF_DISTINCT_COLOURS
#include "log.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <chrono>
#include <cstdlib>
#include <mutex>
#include <set>
#include <string_view>
#include <thread>
#include <vector>

// The next layer's function, by its name. These calls are few enough to look it up each time.
#define NEXT(device, name) reinterpret_cast<PFN_##name>((device).next_proc_addr((device).handle, #name))

namespace games {

const char* const layer_name = "offscreen";

namespace {

constexpr VkExtent2D surface_extent{640, 480};
constexpr std::array surface_formats{VkSurfaceFormatKHR{VK_FORMAT_B8G8R8A8_UNORM},
                                     VkSurfaceFormatKHR{VK_FORMAT_B8G8R8A8_SRGB}};
constexpr std::chrono::microseconds frame_time{16'667};

struct Swapchain {
    VkExtent2D extent;
    std::array<VkImage, 3> images;
    std::array<VkDeviceMemory, 3> memories;
    uint32_t acquired_count;
    std::chrono::steady_clock::time_point next_present;
};

Swapchain& swapchain_of(VkSwapchainKHR handle) {
    return *reinterpret_cast<Swapchain*>(static_cast<uintptr_t>(std::bit_cast<uint64_t>(handle)));
}

// An acquire submits to one of the program's queues, which another of its threads may be using.
std::mutex queue_mutex;

template <int Line, typename Submit>
VkResult submit(VkQueue queue, uint32_t count, const Submit* infos, VkFence fence) {
    const std::scoped_lock lock{queue_mutex};
    return next(submit<Line, Submit>, queue)(queue, count, infos, fence);
}

constexpr auto queue_submit = submit<0, VkSubmitInfo>;

void check(VkResult result) {
    if (result != VK_SUCCESS) {
        std::abort();
    }
}

template <typename Items, typename Item> VkResult enumerate(const Items& items, uint32_t* count, Item* out) {
    *count = out ? std::min<uint32_t>(*count, items.size()) : items.size();
    std::copy_n(items.begin(), out ? *count : 0, out);
    return *count < items.size() ? VK_INCOMPLETE : VK_SUCCESS;
}

VkResult get_support(VkPhysicalDevice, uint32_t family, VkSurfaceKHR, VkBool32* out) {
    *out = family == 0;
    return VK_SUCCESS;
}

VkResult get_capabilities(VkPhysicalDevice, VkSurfaceKHR, VkSurfaceCapabilitiesKHR* out) {
    *out = {.minImageCount = 2,
            .maxImageCount = 3,
            .currentExtent = surface_extent,
            .minImageExtent = {1, 1},
            .maxImageExtent = {4096, 4096},
            .maxImageArrayLayers = 1,
            .supportedTransforms = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
            .currentTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
            .supportedCompositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR | VK_COMPOSITE_ALPHA_PRE_MULTIPLIED_BIT_KHR,
            .supportedUsageFlags = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                                   VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT |
                                   VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT};
    return VK_SUCCESS;
}

VkResult get_capabilities_2(VkPhysicalDevice gpu, const VkPhysicalDeviceSurfaceInfo2KHR* info,
                            VkSurfaceCapabilities2KHR* out) {
    return get_capabilities(gpu, info->surface, &out->surfaceCapabilities);
}

VkResult get_formats(VkPhysicalDevice, VkSurfaceKHR, uint32_t* count, VkSurfaceFormatKHR* out) {
    return enumerate(surface_formats, count, out);
}

VkResult get_formats_2(VkPhysicalDevice, const VkPhysicalDeviceSurfaceInfo2KHR*, uint32_t* count,
                       VkSurfaceFormat2KHR* out) {
    constexpr auto type = VK_STRUCTURE_TYPE_SURFACE_FORMAT_2_KHR;
    return enumerate(std::array{VkSurfaceFormat2KHR{type, nullptr, surface_formats[0]},
                                VkSurfaceFormat2KHR{type, nullptr, surface_formats[1]}},
                     count, out);
}

VkResult get_present_modes(VkPhysicalDevice, VkSurfaceKHR, uint32_t* count, VkPresentModeKHR* out) {
    return enumerate(std::array{VK_PRESENT_MODE_FIFO_KHR, VK_PRESENT_MODE_IMMEDIATE_KHR}, count, out);
}

VkDeviceMemory allocate(const Device& device, const VkMemoryRequirements& needs, VkMemoryPropertyFlags properties) {
    VkMemoryAllocateInfo info{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = needs.size};
    while (!(needs.memoryTypeBits >> info.memoryTypeIndex & 1) ||
           (device.memory.memoryTypes[info.memoryTypeIndex].propertyFlags & properties) != properties) {
        ++info.memoryTypeIndex;
    }
    VkDeviceMemory memory{};
    check(NEXT(device, vkAllocateMemory)(device.handle, &info, nullptr, &memory));
    return memory;
}

VkResult create_swapchain(VkDevice handle, const VkSwapchainCreateInfoKHR* info, const VkAllocationCallbacks*,
                          VkSwapchainKHR* out) {
    const Device& device = device_of(handle);
    const VkImageCreateInfo image{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                  .flags = VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT,
                                  .imageType = VK_IMAGE_TYPE_2D,
                                  .format = info->imageFormat,
                                  .extent = {info->imageExtent.width, info->imageExtent.height, 1},
                                  .mipLevels = 1,
                                  .arrayLayers = 1,
                                  .samples = VK_SAMPLE_COUNT_1_BIT,
                                  .usage = info->imageUsage | VK_IMAGE_USAGE_TRANSFER_SRC_BIT};
    auto* chain = new Swapchain{.extent = info->imageExtent};
    for (size_t index = 0; index < chain->images.size(); ++index) {
        check(NEXT(device, vkCreateImage)(handle, &image, nullptr, &chain->images[index]));
        VkMemoryRequirements needs{};
        NEXT(device, vkGetImageMemoryRequirements)(handle, chain->images[index], &needs);
        chain->memories[index] = allocate(device, needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
        check(NEXT(device, vkBindImageMemory)(handle, chain->images[index], chain->memories[index], 0));
    }
    *out = std::bit_cast<VkSwapchainKHR>(uint64_t{reinterpret_cast<uintptr_t>(chain)});
    return VK_SUCCESS;
}

void destroy_swapchain(VkDevice handle, VkSwapchainKHR swapchain, const VkAllocationCallbacks*) {
    if (!swapchain) {
        return;
    }
    const Device& device = device_of(handle);
    const Swapchain& chain = swapchain_of(swapchain);
    for (size_t index = 0; index < chain.images.size(); ++index) {
        NEXT(device, vkDestroyImage)(handle, chain.images[index], nullptr);
        NEXT(device, vkFreeMemory)(handle, chain.memories[index], nullptr);
    }
    delete &chain;
}

VkResult get_images(VkDevice, VkSwapchainKHR swapchain, uint32_t* count, VkImage* out) {
    return enumerate(swapchain_of(swapchain).images, count, out);
}

VkResult acquire(VkDevice handle, VkSwapchainKHR swapchain, uint64_t, VkSemaphore semaphore, VkFence fence,
                 uint32_t* index) {
    Swapchain& chain = swapchain_of(swapchain);
    *index = chain.acquired_count++ % chain.images.size();
    const Device& device = device_of(handle);
    VkQueue queue{};
    NEXT(device, vkGetDeviceQueue)(handle, device.first_queue_family, 0, &queue);
    const VkSubmitInfo signal{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                              .signalSemaphoreCount = semaphore ? 1U : 0U,
                              .pSignalSemaphores = &semaphore};
    const std::scoped_lock lock{queue_mutex};
    return next(queue_submit, handle)(queue, 1, &signal, fence);
}

// The few objects that this makes are left to the end of the process.
void log_picture(VkQueue queue, VkImage image, VkExtent2D extent) {
    const Device& device = device_of(queue);
    const size_t pixel_count = size_t{extent.width} * extent.height;
    const VkBufferCreateInfo buffer_info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                         .size = pixel_count * sizeof(uint32_t),
                                         .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    VkBuffer buffer{};
    check(NEXT(device, vkCreateBuffer)(device.handle, &buffer_info, nullptr, &buffer));
    VkMemoryRequirements needs{};
    NEXT(device, vkGetBufferMemoryRequirements)(device.handle, buffer, &needs);
    VkDeviceMemory memory =
        allocate(device, needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    check(NEXT(device, vkBindBufferMemory)(device.handle, buffer, memory, 0));

    const VkCommandPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
    VkCommandBufferAllocateInfo allocation{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                           .commandBufferCount = 1};
    check(NEXT(device, vkCreateCommandPool)(device.handle, &pool, nullptr, &allocation.commandPool));
    VkCommandBuffer commands{};
    check(NEXT(device, vkAllocateCommandBuffers)(device.handle, &allocation, &commands));
    const auto change_layout = [&](VkImageLayout from, VkImageLayout to) {
        const VkImageMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                           .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                           .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT,
                                           .oldLayout = from,
                                           .newLayout = to,
                                           .image = image,
                                           .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
        constexpr auto all = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
        NEXT(device, vkCmdPipelineBarrier)(commands, all, all, 0, 0, nullptr, 0, nullptr, 1, &barrier);
    };
    const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    check(NEXT(device, vkBeginCommandBuffer)(commands, &begin));
    change_layout(VK_IMAGE_LAYOUT_PRESENT_SRC_KHR, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
    const VkBufferImageCopy region{.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                   .imageExtent = {extent.width, extent.height, 1}};
    NEXT(device, vkCmdCopyImageToBuffer)(commands, image, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, buffer, 1, &region);
    change_layout(VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
    check(NEXT(device, vkEndCommandBuffer)(commands));
    const VkSubmitInfo copy{
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
    {
        const std::scoped_lock lock{queue_mutex};
        check(next(queue_submit, queue)(queue, 1, &copy, {}));
        check(NEXT(device, vkQueueWaitIdle)(queue));
    }

    void* bytes = nullptr;
    check(NEXT(device, vkMapMemory)(device.handle, memory, 0, VK_WHOLE_SIZE, 0, &bytes));
    const std::span pixels{static_cast<const uint32_t*>(bytes), pixel_count};
    log("picture", std::hash<std::string_view>{}({static_cast<const char*>(bytes), pixels.size_bytes()}),
        std::set(pixels.begin(), pixels.end()).size());
}

VkResult present(VkQueue queue, const VkPresentInfoKHR* info) {
    const std::vector<VkPipelineStageFlags> stages(info->waitSemaphoreCount, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
    const VkSubmitInfo wait{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                            .waitSemaphoreCount = info->waitSemaphoreCount,
                            .pWaitSemaphores = info->pWaitSemaphores,
                            .pWaitDstStageMask = stages.data()};
    const auto* fences =
        find_in_chain<VkSwapchainPresentFenceInfoEXT>(info->pNext, VK_STRUCTURE_TYPE_SWAPCHAIN_PRESENT_FENCE_INFO_EXT);
    const VkResult result = queue_submit(queue, 1, &wait, fences ? fences->pFences[0] : VkFence{});
    std::fill_n(info->pResults, info->pResults ? info->swapchainCount : 0, result);

    Swapchain& chain = swapchain_of(info->pSwapchains[0]);
    static int frame = 0;
    const char* picture_frame = std::getenv("GAMES_PICTURE_FRAME");
    if (picture_frame && std::to_string(++frame) == picture_frame) {
        log_picture(queue, chain.images[info->pImageIndices[0]], chain.extent);
    }
    std::this_thread::sleep_until(chain.next_present);
    chain.next_present = std::chrono::steady_clock::now() + frame_time;
    return result;
}

VkResult wait_for_present(VkDevice, VkSwapchainKHR, uint64_t, uint64_t) {
    return VK_SUCCESS;
}

// The DRM shim runs nothing, so its queues are always idle. It must not be asked: its waits return at once, and RADV
// then destroys a sync object that the submit thread of its sparse queue has yet to signal.
template <typename Handle> VkResult wait_idle(Handle handle) {
    return std::getenv("GAMES_ON_DRM_SHIM") ? VK_SUCCESS : next(wait_idle<Handle>, handle)(handle);
}

} // namespace

std::span<const Hook> instance_hooks() {
    static const Hook hooks[] = {
        {"vkGetPhysicalDeviceSurfaceSupportKHR", get_support},
        {"vkGetPhysicalDeviceSurfaceCapabilitiesKHR", get_capabilities},
        {"vkGetPhysicalDeviceSurfaceCapabilities2KHR", get_capabilities_2},
        {"vkGetPhysicalDeviceSurfaceFormatsKHR", get_formats},
        {"vkGetPhysicalDeviceSurfaceFormats2KHR", get_formats_2},
        {"vkGetPhysicalDeviceSurfacePresentModesKHR", get_present_modes},
    };
    return hooks;
}

std::span<const Hook> device_hooks() {
    static const Hook hooks[] = {
        {"vkCreateSwapchainKHR", create_swapchain},
        {"vkDestroySwapchainKHR", destroy_swapchain},
        {"vkGetSwapchainImagesKHR", get_images},
        {"vkAcquireNextImageKHR", acquire},
        {"vkQueuePresentKHR", present},
        {"vkWaitForPresentKHR", wait_for_present},
        {"vkQueueWaitIdle", wait_idle<VkQueue>},
        {"vkDeviceWaitIdle", wait_idle<VkDevice>},
        {"vkQueueSubmit", queue_submit},
        {"vkQueueSubmit2", submit<1, VkSubmitInfo2>},
        {"vkQueueSubmit2KHR", submit<2, VkSubmitInfo2>},
    };
    return hooks;
}

void on_device_created(const Device& device) {
    log_device(device);
}

} // namespace games
