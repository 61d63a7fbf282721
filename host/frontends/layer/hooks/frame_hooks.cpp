// Hooks for the calls that tell where a game's frames end.
#include "host/frontends/layer/hooks/hooks.hpp"

namespace preheat::layer {
namespace {

VKAPI_ATTR VkResult VKAPI_CALL create_swapchain(VkDevice handle, const VkSwapchainCreateInfoKHR* info,
                                                const VkAllocationCallbacks* allocator, VkSwapchainKHR* swapchain) {
    const Device& device = device_of(handle);
    const VkResult result = device.next.vkCreateSwapchainKHR(handle, info, allocator, swapchain);
    tell(device,
         [&](DeviceState& device_state) { device_state.session().count_swapchains(result == VK_SUCCESS ? 1 : 0); });
    return result;
}

VKAPI_ATTR void VKAPI_CALL destroy_swapchain(VkDevice handle, VkSwapchainKHR swapchain,
                                             const VkAllocationCallbacks* allocator) {
    const Device& device = device_of(handle);
    tell(device, [&](DeviceState& device_state) {
        device_state.session().count_swapchains(swapchain != VK_NULL_HANDLE ? -1 : 0);
    });
    tell_targets_of_end(device, swapchain);
    device.next.vkDestroySwapchainKHR(handle, swapchain, allocator);
}

VKAPI_ATTR VkResult VKAPI_CALL present(VkQueue queue, const VkPresentInfoKHR* info) {
    const Device& device = device_of(queue);
    tell(device, [](DeviceState& device_state) {
        device_state.session().creation_pattern().note_present();
        device_state.session().presented();
    });
    return device.next.vkQueuePresentKHR(queue, info);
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
    PREHEAT_HOOK(vkCreateSwapchainKHR, create_swapchain)
    PREHEAT_HOOK(vkDestroySwapchainKHR, destroy_swapchain)
    PREHEAT_HOOK(vkQueuePresentKHR, present)
    PREHEAT_HOOK(vkQueueSubmit, submit<&DispatchTable::vkQueueSubmit>)
    PREHEAT_HOOK(vkQueueSubmit2, submit<&DispatchTable::vkQueueSubmit2>)
    PREHEAT_HOOK(vkQueueSubmit2KHR, submit<&DispatchTable::vkQueueSubmit2KHR>)
    return nullptr;
}

} // namespace preheat::layer
