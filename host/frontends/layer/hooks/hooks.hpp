// The functions that the layer hands to the loader, and what they share.
#pragma once
#include "host/frontends/layer/hooks/create_device.hpp"
#include "host/frontends/layer/process_exit.hpp"

#define PREHEAT_HOOK(name, ...)                                                                                        \
    if (wanted == #name) {                                                                                             \
        return reinterpret_cast<PFN_vkVoidFunction>(static_cast<PFN_##name>(__VA_ARGS__));                             \
    }

namespace preheat::layer {

using vulkan::DispatchTable;

// These return the hook for a command, or null. The first has the hooks that record pipelines and load their cache
// data.
PFN_vkVoidFunction object_hook(std::string_view wanted);
// This one has those among them that are for ray tracing pipelines and their deferred operations.
PFN_vkVoidFunction ray_tracing_hook(std::string_view wanted);
// This one has the hooks that count frames.
PFN_vkVoidFunction frame_hook(std::string_view wanted);
// This one has the hooks that decide whether a draw may be left out.
PFN_vkVoidFunction command_hook(std::string_view wanted);

VKAPI_ATTR void VKAPI_CALL bind_pipeline(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipeline pipeline);
VKAPI_ATTR VkResult VKAPI_CALL name_object(VkDevice handle, const VkDebugUtilsObjectNameInfoEXT* info);

// Runs `step` if the device has a DeviceState. What it throws is logged, and the game goes on.
template <class Step> void tell(const Device& device, Step step) noexcept {
    if (DeviceState* device_state = device.device_state()) {
        device_state->guarded([&] { step(*device_state); });
    }
}

// This runs `step` also while the process exits, since the game goes on recording commands.
template <class Step> void tell_draws(const Device& device, Step step) noexcept {
    if (device.draws != nullptr && !ProcessExit::is_forked_child()) {
        device.owned_device_state->guarded([&] { step(*device.draws); });
    }
}

// These two do nothing for a type of object that RenderTargets does not track.
template <class Handle, class Info> void tell_targets(const Device& device, Handle handle, const Info& info) noexcept {
    if constexpr (requires(RenderTargets targets) { targets.created(handle, info); }) {
        tell_draws(device, [&](DrawSkipper& draws) { draws.targets().created(handle, info); });
    }
}

template <class Handle> void tell_targets_of_end(const Device& device, Handle handle) noexcept {
    if constexpr (requires(RenderTargets targets) { targets.destroyed(handle); }) {
        tell_draws(device, [&](DrawSkipper& draws) { draws.targets().destroyed(handle); });
    }
}

// Creates any type of object, and passes it to RenderTargets if that tracks the type.
template <auto next, class Info, class Handle>
VKAPI_ATTR VkResult VKAPI_CALL create_target(VkDevice handle, const Info* info, const VkAllocationCallbacks* allocator,
                                             Handle* object) {
    const Device& device = device_of(handle);
    const VkResult result = (device.next.*next)(handle, info, allocator, object);
    if (result == VK_SUCCESS) {
        tell_targets(device, *object, *info);
    }
    return result;
}

} // namespace preheat::layer
