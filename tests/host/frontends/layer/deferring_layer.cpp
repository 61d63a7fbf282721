// A layer that defers the creation of ray tracing pipelines, as NVIDIA's driver may and Mesa's drivers do not: the
// parameters are first used in vkDeferredOperationJoinKHR. With DEFERRING_HOLDS_JOINS set, that call returns only after
// vkDeviceWaitIdle, so a game must learn of the end from vkGetDeferredOperationResultKHR.
#include "tests/games/layers/chain.hpp"

#include <condition_variable>
#include <cstdlib>
#include <functional>
#include <mutex>
#include <utility>

namespace games {

extern const char* const layer_name = "deferring";

namespace {

struct Operation {
    std::function<VkResult()> work;
    VkResult result = VK_SUCCESS;
};

std::mutex mutex;
std::condition_variable released;
bool holds_joins = std::getenv("DEFERRING_HOLDS_JOINS") != nullptr;
std::unordered_map<VkDeferredOperationKHR, Operation> operations;

VkResult create(VkDevice device, VkDeferredOperationKHR operation, VkPipelineCache cache, uint32_t count,
                const VkRayTracingPipelineCreateInfoKHR* infos, const VkAllocationCallbacks* allocator,
                VkPipeline* out) {
    const auto work = [=] { return next(create, device)(device, VK_NULL_HANDLE, cache, count, infos, allocator, out); };
    if (!operation) {
        return work();
    }
    const std::scoped_lock lock{mutex};
    operations[operation] = {work, VK_NOT_READY};
    return VK_OPERATION_DEFERRED_KHR;
}

VkResult join(VkDevice, VkDeferredOperationKHR operation) {
    std::unique_lock lock{mutex};
    const auto work = std::exchange(operations[operation].work, nullptr);
    if (!work) {
        return operations[operation].result == VK_NOT_READY ? VK_THREAD_DONE_KHR : VK_SUCCESS;
    }
    lock.unlock();
    const VkResult result = work();
    lock.lock();
    operations[operation].result = result;
    released.wait(lock, [] { return !holds_joins; });
    return VK_SUCCESS;
}

VkResult result_of(VkDevice, VkDeferredOperationKHR operation) {
    const std::scoped_lock lock{mutex};
    return operations[operation].result;
}

VkResult wait_idle(VkDevice device) {
    const std::scoped_lock lock{mutex};
    holds_joins = false;
    released.notify_all();
    return next(wait_idle, device)(device);
}

} // namespace

std::span<const Hook> instance_hooks() {
    return {};
}

std::span<const Hook> device_hooks() {
    static const Hook hooks[] = {
        {"vkCreateRayTracingPipelinesKHR", create},
        {"vkDeferredOperationJoinKHR", join},
        {"vkGetDeferredOperationResultKHR", result_of},
        {"vkDeviceWaitIdle", wait_idle},
    };
    return hooks;
}

void on_device_created(const Device&) {}

} // namespace games
