// Hooks for the calls that tell where a game's frames end, and that the overlay follows.
#include "host/frontends/layer/hooks/hooks.hpp"

namespace preheat::layer {
namespace {

// This runs `step` also while the process exits, since the overlay's objects must not outlast their swapchain.
template <class Step> void tell_overlay(const Device& device, Step step) noexcept {
    if (device.overlay && !ProcessExit::is_forked_child()) {
        device.owned_device_state->guarded([&] { step(*device.overlay); });
    }
}

VKAPI_ATTR void VKAPI_CALL get_queue(VkDevice handle, uint32_t family, uint32_t index, VkQueue* queue) {
    const Device& device = device_of(handle);
    reinterpret_cast<PFN_vkGetDeviceQueue>(device.next_get_queue)(handle, family, index, queue);
    tell_overlay(device, [&](overlay::Overlay& overlay) { overlay.note_queue(*queue, family); });
}

VKAPI_ATTR void VKAPI_CALL get_queue_2(VkDevice handle, const VkDeviceQueueInfo2* info, VkQueue* queue) {
    const Device& device = device_of(handle);
    reinterpret_cast<PFN_vkGetDeviceQueue2>(device.next_get_queue_2)(handle, info, queue);
    tell_overlay(device, [&](overlay::Overlay& overlay) { overlay.note_queue(*queue, info->queueFamilyIndex); });
}

VKAPI_ATTR VkResult VKAPI_CALL create_swapchain(VkDevice handle, const VkSwapchainCreateInfoKHR* games_info,
                                                const VkAllocationCallbacks* allocator, VkSwapchainKHR* swapchain) {
    const Device& device = device_of(handle);
    VkSwapchainCreateInfoKHR info = *games_info;
    tell(device, [&](DeviceState& device_state) {
        if (device.overlay && device_state.session().monitor().is_on()) {
            info.imageUsage |= device.overlay->missing_usage(info);
        }
    });
    VkResult result = device.next.vkCreateSwapchainKHR(handle, &info, allocator, swapchain);
    if (result != VK_SUCCESS && info.imageUsage != games_info->imageUsage) {
        info.imageUsage = games_info->imageUsage;
        info.oldSwapchain = VK_NULL_HANDLE; // Even a call that fails retires it.
        result = device.next.vkCreateSwapchainKHR(handle, &info, allocator, swapchain);
    }
    if (result == VK_SUCCESS) {
        tell(device, [](DeviceState& device_state) { device_state.session().count_swapchains(1); });
        tell_overlay(device, [&](overlay::Overlay& overlay) { overlay.created(*swapchain, info); });
    }
    return result;
}

VKAPI_ATTR void VKAPI_CALL destroy_swapchain(VkDevice handle, VkSwapchainKHR swapchain,
                                             const VkAllocationCallbacks* allocator) {
    const Device& device = device_of(handle);
    tell(device, [&](DeviceState& device_state) {
        device_state.session().count_swapchains(swapchain != VK_NULL_HANDLE ? -1 : 0);
    });
    tell_targets_of_end(device, swapchain);
    tell_overlay(device, [&](overlay::Overlay& overlay) { overlay.destroyed(swapchain); });
    device.next.vkDestroySwapchainKHR(handle, swapchain, allocator);
}

VKAPI_ATTR VkResult VKAPI_CALL present(VkQueue queue, const VkPresentInfoKHR* info) {
    const Device& device = device_of(queue);
    overlay::Content content;
    tell(device, [&](DeviceState& device_state) {
        LayerSession& session = device_state.session();
        session.creation_pattern().note_present();
        session.presented();
        if (device.overlay && session.monitor().is_on()) {
            content = session.monitor().content();
        }
    });
    return content.lines.empty() ? device.next.vkQueuePresentKHR(queue, info)
                                 : device.overlay->present(device.next.vkQueuePresentKHR, queue, *info, content);
}

template <auto next, class Info>
VKAPI_ATTR VkResult VKAPI_CALL submit(VkQueue queue, uint32_t count, const Info* infos, VkFence fence) {
    const Device& device = device_of(queue);
    if (fence != VK_NULL_HANDLE) {
        tell(device, [](DeviceState& device_state) { device_state.session().submitted_with_fence(); });
    }
    return (device.next.*next)(queue, count, infos, fence);
}

} // namespace

PFN_vkVoidFunction frame_hook(std::string_view wanted) {
    PREHEAT_HOOK(vkGetDeviceQueue, get_queue)
    PREHEAT_HOOK(vkGetDeviceQueue2, get_queue_2)
    PREHEAT_HOOK(vkCreateSwapchainKHR, create_swapchain)
    PREHEAT_HOOK(vkDestroySwapchainKHR, destroy_swapchain)
    PREHEAT_HOOK(vkQueuePresentKHR, present)
    PREHEAT_HOOK(vkQueueSubmit, submit<&DispatchTable::vkQueueSubmit>)
    PREHEAT_HOOK(vkQueueSubmit2, submit<&DispatchTable::vkQueueSubmit2>)
    PREHEAT_HOOK(vkQueueSubmit2KHR, submit<&DispatchTable::vkQueueSubmit2KHR>)
    return nullptr;
}

} // namespace preheat::layer
