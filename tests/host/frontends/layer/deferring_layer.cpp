// A layer that defers the creation of ray tracing pipelines, as NVIDIA's driver may and Mesa's drivers do not: the
// parameters are first used in vkDeferredOperationJoinKHR. With DEFERRING_HOLDS_JOINS set, that call returns only after
// vkDeviceWaitIdle, so a game must learn of the end from vkGetDeferredOperationResultKHR.
//
// With DEFERRING_AS_NVIDIA set, the driver has NVIDIA's name. If that is "worker", the process creates the file that
// DEFERRING_OVERLAP_FILE names when it has two pipelines at once that are no libraries. With
// DEFERRING_UNOPTIMISED set too, it compiles those without optimisation, so that their data misses in a game.
#include "tests/games/layers/chain.hpp"

#include <condition_variable>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <functional>
#include <mutex>
#include <set>
#include <string_view>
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

const char* const as_nvidia = std::getenv("DEFERRING_AS_NVIDIA");
const char* const overlap_file = std::getenv("DEFERRING_OVERLAP_FILE");
int whole_pipelines = 0; // They count from the start of their creation.
std::set<VkPipeline> counted;

void get_properties(VkPhysicalDevice gpu, VkPhysicalDeviceProperties2* out) {
    const PFN_vkVoidFunction next_function = next_for(gpu, reinterpret_cast<PFN_vkVoidFunction>(get_properties));
    reinterpret_cast<PFN_vkGetPhysicalDeviceProperties2>(next_function)(gpu, out);
    const auto* driver = find_in_chain<VkPhysicalDeviceDriverProperties>(
        out->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES);
    if (driver != nullptr && as_nvidia != nullptr) {
        std::memcpy(const_cast<char*>(driver->driverName), "NVIDIA", sizeof "NVIDIA");
    }
}

VkResult create_alone(const std::function<VkResult()>& work, const VkPipeline& pipeline) {
    std::unique_lock lock{mutex};
    if (whole_pipelines++ != 0) {
        const std::ofstream file{overlap_file};
    }
    lock.unlock();
    const VkResult result = work();
    lock.lock();
    if (pipeline != VK_NULL_HANDLE) {
        counted.insert(pipeline);
    } else {
        --whole_pipelines;
    }
    return result;
}

void destroy(VkDevice device, VkPipeline pipeline, const VkAllocationCallbacks* allocator) {
    const std::scoped_lock lock{mutex};
    whole_pipelines -= static_cast<int>(counted.erase(pipeline));
    next(destroy, device)(device, pipeline, allocator);
}

VkResult create(VkDevice device, VkDeferredOperationKHR operation, VkPipelineCache cache, uint32_t count,
                const VkRayTracingPipelineCreateInfoKHR* infos, const VkAllocationCallbacks* allocator,
                VkPipeline* out) {
    const auto work = [=] { return next(create, device)(device, VK_NULL_HANDLE, cache, count, infos, allocator, out); };
    if (as_nvidia != nullptr && as_nvidia == std::string_view{"worker"} &&
        (infos->flags & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR) == 0) {
        VkRayTracingPipelineCreateInfoKHR info = *infos;
        info.flags |= std::getenv("DEFERRING_UNOPTIMISED") != nullptr ? VK_PIPELINE_CREATE_DISABLE_OPTIMIZATION_BIT : 0;
        return create_alone(
            [&] { return next(create, device)(device, VK_NULL_HANDLE, cache, 1, &info, allocator, out); }, *out);
    }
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

// The loader calls the first if the instance has that extension. Both are passed on to the last.
std::span<const Hook> instance_hooks() {
    static const Hook hooks[] = {{"vkGetPhysicalDeviceProperties2KHR", get_properties},
                                 {"vkGetPhysicalDeviceProperties2", get_properties}};
    return hooks;
}

std::span<const Hook> device_hooks() {
    static const Hook hooks[] = {
        {"vkCreateRayTracingPipelinesKHR", create},
        {"vkDestroyPipeline", destroy},
        {"vkDeferredOperationJoinKHR", join},
        {"vkGetDeferredOperationResultKHR", result_of},
        {"vkDeviceWaitIdle", wait_idle},
    };
    return hooks;
}

void on_device_created(const Device&) {}

} // namespace games
