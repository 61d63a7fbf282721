// Hooks for the creation of ray tracing pipelines, and for the deferred operations that it may be part of.
#include "host/frontends/layer/hooks/create_pipelines.hpp"
#include "host/frontends/layer/hooks/hooks.hpp"

#include <algorithm>

namespace preheat::layer {
namespace {

using Info = VkRayTracingPipelineCreateInfoKHR;

VKAPI_ATTR VkResult VKAPI_CALL create_at_once(VkDevice handle, VkPipelineCache cache, uint32_t count, const Info* infos,
                                              const VkAllocationCallbacks* allocator, VkPipeline* pipelines) {
    return device_of(handle).next.vkCreateRayTracingPipelinesKHR(handle, VK_NULL_HANDLE, cache, count, infos, allocator,
                                                                 pipelines);
}

// Tells `creation` of one of the game's calls that began at `start`.
void note_call(const Device& device, const std::shared_ptr<DeferredCreation>& creation, frame::Clock::time_point start,
               bool is_complete) {
    if (!creation) {
        return;
    }
    tell(device, [&](DeviceState&) {
        creation->add_time(frame::Clock::now() - start);
        if (is_complete) {
            creation->finish();
        }
    });
}

VKAPI_ATTR VkResult VKAPI_CALL create_pipelines(VkDevice handle, VkDeferredOperationKHR operation,
                                                VkPipelineCache cache, uint32_t count, const Info* infos,
                                                const VkAllocationCallbacks* allocator, VkPipeline* pipelines) {
    const Device& device = device_of(handle);
    const std::span all{infos, count};
    // A driver reserves addresses for such handles, so it gets exactly one call, as the game made it.
    const bool is_for_capture = std::ranges::any_of(all, vulkan::has_replayable_group_handles);
    if (operation == VK_NULL_HANDLE && !is_for_capture) {
        return Creation<Info>{create_at_once, handle, cache, all, allocator, pipelines}.on(device);
    }
    const auto start = frame::Clock::now();
    std::shared_ptr<DeferredCreation> creation;
    tell(device, [&](DeviceState& device_state) {
        device_state.deferred_creations().forget(operation);
        if (is_for_capture) {
            return device_state.session().count_unknown("ray tracing pipelines for a capture tool", count);
        }
        auto begun = std::make_shared<DeferredCreation>(device_state, all, cache, pipelines);
        device_state.deferred_creations().add(operation, begun);
        creation = std::move(begun);
        // Not every driver writes a pipeline that it has not created.
        std::fill_n(pipelines, count, VK_NULL_HANDLE);
    });
    const VkResult result = device.next.vkCreateRayTracingPipelinesKHR(
        handle, operation, creation ? creation->cache() : cache, count, infos, allocator, pipelines);
    note_call(device, creation, start, result != VK_OPERATION_DEFERRED_KHR);
    return result;
}

// Call it before the driver, since another thread may see the operation complete and use it again meanwhile.
std::shared_ptr<DeferredCreation> creation_of(const Device& device, VkDeferredOperationKHR operation) {
    std::shared_ptr<DeferredCreation> creation;
    tell(device, [&](DeviceState& device_state) { creation = device_state.deferred_creations().find(operation); });
    return creation;
}

// Of the threads that join, only the time of one that completes the operation is counted.
VKAPI_ATTR VkResult VKAPI_CALL join_operation(VkDevice handle, VkDeferredOperationKHR operation) {
    const Device& device = device_of(handle);
    const auto creation = creation_of(device, operation);
    const auto start = frame::Clock::now();
    const VkResult result = device.next.vkDeferredOperationJoinKHR(handle, operation);
    if (result == VK_SUCCESS) {
        note_call(device, creation, start, true);
    }
    return result;
}

// A thread that polls may learn of the end before the one that has joined returns.
VKAPI_ATTR VkResult VKAPI_CALL result_of_operation(VkDevice handle, VkDeferredOperationKHR operation) {
    const Device& device = device_of(handle);
    const auto creation = creation_of(device, operation);
    const VkResult result = device.next.vkGetDeferredOperationResultKHR(handle, operation);
    if (result != VK_NOT_READY) {
        note_call(device, creation, frame::Clock::now(), true);
    }
    return result;
}

VKAPI_ATTR void VKAPI_CALL destroy_operation(VkDevice handle, VkDeferredOperationKHR operation,
                                             const VkAllocationCallbacks* allocator) {
    const Device& device = device_of(handle);
    tell(device, [&](DeviceState& device_state) { device_state.deferred_creations().forget(operation); });
    device.next.vkDestroyDeferredOperationKHR(handle, operation, allocator);
}

} // namespace

PFN_vkVoidFunction ray_tracing_hook(std::string_view wanted) {
    PREHEAT_HOOK(vkCreateRayTracingPipelinesKHR, create_pipelines)
    PREHEAT_HOOK(vkDeferredOperationJoinKHR, join_operation)
    PREHEAT_HOOK(vkGetDeferredOperationResultKHR, result_of_operation)
    PREHEAT_HOOK(vkDestroyDeferredOperationKHR, destroy_operation)
    return nullptr;
}

} // namespace preheat::layer
