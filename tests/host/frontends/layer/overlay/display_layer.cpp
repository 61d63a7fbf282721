// The lowest layer. It offers what lavapipe can do under X11 but does not offer: HDR formats and every transform.
//
// DISPLAY_LAYER_COMPUTE_QUEUE=1   The only queue has no graphics.
// DISPLAY_LAYER_FAULT=NAME        framebuffer, submit    creating one, or a submission that waits, has no memory
//                                 quit                   the first submission that waits raises SIGQUIT, as Wine may
//                                 usage                  a swapchain of transfer destinations cannot be made
//                                 memory, out_of_date    every fifth of the first 20 presents fails so
//
// It prints these lines among the game's answers:
//   layer: usage N     a swapchain is created
//   layer: wait        a submission waits for a semaphore, as none of presenting_game's does
//   layer: regions     a present names the regions that have changed
#include "chain.hpp"

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <utility>
#include <vector>

namespace games {
namespace {

bool has_fault(std::string_view name) {
    const char* fault = std::getenv("DISPLAY_LAYER_FAULT");
    return fault != nullptr && name == fault;
}

template <typename Item> VkResult enumerate(const std::vector<Item>& items, uint32_t* count, Item* out) {
    const auto size = static_cast<uint32_t>(items.size());
    *count = out != nullptr ? std::min(*count, size) : size;
    std::copy_n(items.begin(), out != nullptr ? *count : 0, out);
    return *count < size ? VK_INCOMPLETE : VK_SUCCESS;
}

std::vector<VkSurfaceFormatKHR> formats() {
    return {{VK_FORMAT_B8G8R8A8_UNORM},
            {VK_FORMAT_B8G8R8A8_SRGB},
            {VK_FORMAT_R8G8B8A8_UNORM},
            {VK_FORMAT_R16G16_UNORM},
            {VK_FORMAT_A2R10G10B10_UNORM_PACK32},
            {VK_FORMAT_A2B10G10R10_UNORM_PACK32, VK_COLOR_SPACE_HDR10_ST2084_EXT},
            {VK_FORMAT_A2B10G10R10_UNORM_PACK32, VK_COLOR_SPACE_HDR10_HLG_EXT},
            {VK_FORMAT_R16G16B16A16_SFLOAT, VK_COLOR_SPACE_EXTENDED_SRGB_LINEAR_EXT}};
}

VkResult get_formats(VkPhysicalDevice, VkSurfaceKHR, uint32_t* count, VkSurfaceFormatKHR* out) {
    return enumerate(formats(), count, out);
}

VkResult get_formats_2(VkPhysicalDevice, const VkPhysicalDeviceSurfaceInfo2KHR*, uint32_t* count,
                       VkSurfaceFormat2KHR* out) {
    std::vector<VkSurfaceFormat2KHR> all;
    for (const VkSurfaceFormatKHR& format : formats()) {
        all.push_back({VK_STRUCTURE_TYPE_SURFACE_FORMAT_2_KHR, nullptr, format});
    }
    return enumerate(all, count, out);
}

VkResult get_capabilities(VkPhysicalDevice, VkSurfaceKHR, VkSurfaceCapabilitiesKHR* out) {
    *out = {.minImageCount = 3,
            .currentExtent = {UINT32_MAX, UINT32_MAX},
            .minImageExtent = {1, 1},
            .maxImageExtent = {4096, 4096},
            .maxImageArrayLayers = 1,
            .supportedTransforms = 0xff,
            .currentTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
            .supportedCompositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
            .supportedUsageFlags = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                                   VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT};
    return VK_SUCCESS;
}

VkResult get_capabilities_2(VkPhysicalDevice gpu, const VkPhysicalDeviceSurfaceInfo2KHR* info,
                            VkSurfaceCapabilities2KHR* out) {
    return get_capabilities(gpu, info->surface, &out->surfaceCapabilities);
}

void get_families(VkPhysicalDevice, uint32_t* count, VkQueueFamilyProperties* out) {
    const bool has_graphics = std::getenv("DISPLAY_LAYER_COMPUTE_QUEUE") == nullptr;
    const VkQueueFlags flags =
        VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT | (has_graphics ? VK_QUEUE_GRAPHICS_BIT : 0);
    enumerate({{flags, 1, 64, {1, 1, 1}}}, count, out);
}

void get_families_2(VkPhysicalDevice gpu, uint32_t* count, VkQueueFamilyProperties2* out) {
    get_families(gpu, count, out != nullptr ? &out->queueFamilyProperties : nullptr);
}

VkResult create_swapchain(VkDevice device, const VkSwapchainCreateInfoKHR* info, const VkAllocationCallbacks* allocator,
                          VkSwapchainKHR* out) {
    if (has_fault("usage") && (info->imageUsage & VK_IMAGE_USAGE_TRANSFER_DST_BIT) != 0) {
        return VK_ERROR_INITIALIZATION_FAILED;
    }
    std::printf("layer: usage %u\n", info->imageUsage);
    return next(create_swapchain, device)(device, info, allocator, out);
}

VkResult create_framebuffer(VkDevice device, const VkFramebufferCreateInfo* info,
                            const VkAllocationCallbacks* allocator, VkFramebuffer* out) {
    return has_fault("framebuffer") ? VK_ERROR_OUT_OF_DEVICE_MEMORY
                                    : next(create_framebuffer, device)(device, info, allocator, out);
}

VkResult submit(VkQueue queue, uint32_t count, const VkSubmitInfo* infos, VkFence fence) {
    if (count != 0 && infos->waitSemaphoreCount != 0) {
        if (has_fault("submit")) {
            return VK_ERROR_OUT_OF_DEVICE_MEMORY;
        }
        if (static bool has_quit = false; has_fault("quit") && !std::exchange(has_quit, true)) {
            std::raise(SIGQUIT);
        }
        std::puts("layer: wait");
    }
    return next(submit, queue)(queue, count, infos, fence);
}

VkResult present(VkQueue queue, const VkPresentInfoKHR* info) {
    static int presents = 0;
    const bool fails = ++presents % 5 == 0 && presents <= 20;
    if (fails && has_fault("memory")) {
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    }
    const auto* regions = find_in_chain<VkPresentRegionsKHR>(info->pNext, VK_STRUCTURE_TYPE_PRESENT_REGIONS_KHR);
    if (regions != nullptr && regions->pRegions != nullptr) {
        std::puts("layer: regions");
    }
    const VkResult result = next(present, queue)(queue, info);
    return fails && has_fault("out_of_date") ? VK_ERROR_OUT_OF_DATE_KHR : result;
}

} // namespace

std::span<const Hook> instance_hooks() {
    static const Hook hooks[] = {
        {"vkGetPhysicalDeviceSurfaceCapabilitiesKHR", get_capabilities},
        {"vkGetPhysicalDeviceSurfaceCapabilities2KHR", get_capabilities_2},
        {"vkGetPhysicalDeviceSurfaceFormatsKHR", get_formats},
        {"vkGetPhysicalDeviceSurfaceFormats2KHR", get_formats_2},
        {"vkGetPhysicalDeviceQueueFamilyProperties", get_families},
        {"vkGetPhysicalDeviceQueueFamilyProperties2", get_families_2},
    };
    return hooks;
}

std::span<const Hook> device_hooks() {
    static const Hook hooks[] = {{"vkCreateSwapchainKHR", create_swapchain},
                                 {"vkCreateFramebuffer", create_framebuffer},
                                 {"vkQueueSubmit", submit},
                                 {"vkQueuePresentKHR", present}};
    return hooks;
}

void on_device_created(const Device&) {}

} // namespace games
