// A layer above Preheat's that times a program's calls. It logs each creation:
//   module    THREAD  START_NS  DURATION_NS
//   call      THREAD  START_NS  DURATION_NS  KIND   for a call that creates pipelines
//   pipeline  KIND    HASH      MODULES             for each pipeline that the call returned
// The other calls are too many to log. The sums of all calls are in PID.totals, which is the struct Totals. So that a
// wait can be given to a frame, it also logs:
//   long      THREAD  GROUP  DURATION_NS  SUBMISSIONS_BEFORE  PRESENTS_BEFORE   for any call of 0.1 ms or more
//   renders   THREAD                                                            at a thread's first bind or submission
#include "identity.hpp"
#include "log.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <utility>

namespace games {

const char* const layer_name = "stopwatch";

namespace {

// The same as GROUPS in layer_logs.py.
enum class Group { create, query, bind, draw, end, submit, cache, destroy, present };

struct Totals {
    struct Sum {
        std::atomic<uint64_t> calls, total_ns, longest_ns, last_end_ns;
    };
    std::atomic<uint64_t> creations_begun, creations_ended;
    Sum by_group[static_cast<int>(Group::present) + 1];
};

Totals& totals() {
    static Totals& mapped = *[] {
        const int file = open_log_file("totals");
        void* memory = mmap(nullptr, sizeof(Totals), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        if (ftruncate(file, sizeof(Totals)) != 0 || memory == MAP_FAILED) {
            std::abort();
        }
        return static_cast<Totals*>(memory);
    }();
    return mapped;
}

Totals::Sum& sum_of(Group group) {
    return totals().by_group[static_cast<int>(group)];
}

// Counts a call that has just returned, and gives its duration.
uint64_t count_call(Group group, uint64_t start_ns) {
    constexpr uint64_t shortest_logged_ns = 100'000;
    const uint64_t end_ns = now_ns();
    const uint64_t duration_ns = end_ns - start_ns;
    if (duration_ns >= shortest_logged_ns) {
        log("long", gettid(), static_cast<int>(group), duration_ns, sum_of(Group::submit).calls,
            sum_of(Group::present).calls);
    }
    thread_local bool is_render_thread = false;
    if ((group == Group::bind || group == Group::submit) && !std::exchange(is_render_thread, true)) {
        log("renders", gettid());
    }

    Totals::Sum& sum = sum_of(group);
    ++sum.calls;
    sum.total_ns += duration_ns;
    sum.last_end_ns = end_ns;
    uint64_t longest_ns = sum.longest_ns;
    while (duration_ns > longest_ns && !sum.longest_ns.compare_exchange_weak(longest_ns, duration_ns)) {
    }
    return duration_ns;
}

class Timer {
public:
    explicit Timer(Group group) : m_group(group) {}
    ~Timer() { count_call(m_group, m_start_ns); }

private:
    Group m_group;
    uint64_t m_start_ns = now_ns();
};

// `Line` gives commands with equal signatures a function each.
template <Group Kind, int Line, typename Function> struct Timed;
template <Group Kind, int Line, typename Result, typename Handle, typename... Arguments>
struct Timed<Kind, Line, Result (*)(Handle, Arguments...)> {
    static Result call(Handle handle, Arguments... arguments) {
        const auto function = next(call, handle);
        const Timer timer{Kind};
        return function(handle, arguments...);
    }
};

VkResult create_module(VkDevice device, const VkShaderModuleCreateInfo* info, const VkAllocationCallbacks* allocator,
                       VkShaderModule* out) {
    const auto create = next(create_module, device);
    const uint64_t start_ns = now_ns();
    const VkResult result = create(device, info, allocator, out);
    const uint64_t duration_ns = count_call(Group::create, start_ns);
    log("module", gettid(), start_ns, duration_ns);
    if (result == VK_SUCCESS) {
        remember(*out, *info);
    }
    return result;
}

// `create` makes the call. The pipelines of a deferred one are logged at once, though they are written later.
template <typename Info, typename Create>
VkResult time_creation(uint32_t count, const Info* infos, const VkPipeline* out, const Create& create) {
    ++totals().creations_begun;
    const uint64_t start_ns = now_ns();
    const VkResult result = create();
    const uint64_t duration_ns = count_call(Group::create, start_ns);
    log("call", gettid(), start_ns, duration_ns, count == 1 ? identify(*infos).kind : "batch");
    const bool is_deferred = result == VK_OPERATION_DEFERRED_KHR;
    for (uint32_t index = 0; index < count; ++index) {
        if (is_deferred || out[index]) {
            const Identity identity = identify(infos[index]);
            if (!is_deferred) {
                remember(out[index], identity);
            }
            log("pipeline", identity.kind, identity.hash, identity.modules);
        }
    }
    ++totals().creations_ended;
    return result;
}

template <typename Info>
VkResult create_pipelines(VkDevice device, VkPipelineCache cache, uint32_t count, const Info* infos,
                          const VkAllocationCallbacks* allocator, VkPipeline* out) {
    const auto create = next(create_pipelines<Info>, device);
    return time_creation(count, infos, out, [&] { return create(device, cache, count, infos, allocator, out); });
}

VkResult create_ray_tracing(VkDevice device, VkDeferredOperationKHR operation, VkPipelineCache cache, uint32_t count,
                            const VkRayTracingPipelineCreateInfoKHR* infos, const VkAllocationCallbacks* allocator,
                            VkPipeline* out) {
    const auto create = next(create_ray_tracing, device);
    return time_creation(count, infos, out,
                         [&] { return create(device, operation, cache, count, infos, allocator, out); });
}

// Shader objects take the place of pipelines, so they are logged as those are.
VkResult create_shaders(VkDevice device, uint32_t count, const VkShaderCreateInfoEXT* infos,
                        const VkAllocationCallbacks* allocator, VkShaderEXT* out) {
    const auto create = next(create_shaders, device);
    const uint64_t start_ns = now_ns();
    const VkResult result = create(device, count, infos, allocator, out);
    const uint64_t duration_ns = count_call(Group::create, start_ns);
    log("call", gettid(), start_ns, duration_ns, "shader-object");
    for (uint32_t index = 0; index < count; ++index) {
        if (out[index]) {
            const Identity identity = identify(infos[index]);
            log("pipeline", identity.kind, identity.hash, identity.modules);
        }
    }
    return result;
}

} // namespace

std::span<const Hook> instance_hooks() {
    return {};
}

#define TIMED(group, name) Hook(#name, Timed<Group::group, __LINE__, PFN_##name>::call)

std::span<const Hook> device_hooks() {
    static const Hook hooks[] = {
        {"vkCreateShaderModule", create_module},
        {"vkCreateGraphicsPipelines", create_pipelines<VkGraphicsPipelineCreateInfo>},
        {"vkCreateComputePipelines", create_pipelines<VkComputePipelineCreateInfo>},
        {"vkCreateRayTracingPipelinesKHR", create_ray_tracing},
        {"vkCreateShadersEXT", create_shaders},
        TIMED(create, vkDeferredOperationJoinKHR),
        // A query about a pipeline needs it compiled, as a bind does.
        TIMED(query, vkGetPipelineExecutablePropertiesKHR),
        TIMED(query, vkGetPipelineExecutableStatisticsKHR),
        TIMED(query, vkGetRayTracingShaderGroupHandlesKHR),
        TIMED(query, vkSetPrivateData),
        TIMED(query, vkGetPrivateData),
        TIMED(bind, vkCmdBindPipeline),
        TIMED(bind, vkCmdBindShadersEXT),
        TIMED(draw, vkCmdDraw),
        TIMED(draw, vkCmdDrawIndexed),
        TIMED(draw, vkCmdDrawIndirect),
        TIMED(draw, vkCmdDrawIndexedIndirect),
        TIMED(draw, vkCmdDrawIndirectCount),
        TIMED(draw, vkCmdDrawIndexedIndirectCount),
        TIMED(draw, vkCmdDrawMultiEXT),
        TIMED(draw, vkCmdDrawMultiIndexedEXT),
        TIMED(draw, vkCmdDispatch),
        TIMED(draw, vkCmdDispatchIndirect),
        TIMED(draw, vkCmdTraceRaysKHR),
        TIMED(end, vkEndCommandBuffer),
        TIMED(submit, vkQueueSubmit),
        TIMED(submit, vkQueueSubmit2),
        TIMED(submit, vkQueueSubmit2KHR),
        TIMED(cache, vkCreatePipelineCache),
        TIMED(cache, vkGetPipelineCacheData),
        TIMED(cache, vkMergePipelineCaches),
        TIMED(cache, vkDestroyPipelineCache),
        TIMED(destroy, vkDestroyPipeline),
        TIMED(destroy, vkDestroyShaderEXT),
        TIMED(destroy, vkDestroyShaderModule),
        TIMED(destroy, vkDestroyPipelineLayout),
        TIMED(destroy, vkDestroyDescriptorSetLayout),
        TIMED(destroy, vkDestroyRenderPass),
        TIMED(present, vkQueuePresentKHR),
    };
    return hooks;
}

void on_device_created(const Device& device) {
    totals();
    log_device(device);
}

} // namespace games
