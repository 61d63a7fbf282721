// A layer above Preheat's that times a program's calls. It logs each creation:
//   module    THREAD  START_NS  DURATION_NS
//   call      THREAD  START_NS  DURATION_NS  KIND   for a call that creates pipelines
//   pipeline  KIND    HASH                          for each pipeline that the call returned
// The other calls are too many to log. Their sums are in PID.totals, which is the struct Totals.
#include "identity.hpp"
#include "log.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>

namespace games {

const char* const layer_name = "stopwatch";

namespace {

enum class Group { bind, draw, submit, present };

struct Totals {
    struct Sum {
        std::atomic<uint64_t> calls, total_ns, longest_ns;
    };
    std::atomic<uint64_t> creations_begun, creations_ended;
    Sum by_group[4];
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

class Timer {
public:
    explicit Timer(Group group) : m_sum(totals().by_group[static_cast<int>(group)]) {}

    ~Timer() {
        const uint64_t duration_ns = now_ns() - m_start_ns;
        ++m_sum.calls;
        m_sum.total_ns += duration_ns;
        uint64_t longest_ns = m_sum.longest_ns;
        while (duration_ns > longest_ns && !m_sum.longest_ns.compare_exchange_weak(longest_ns, duration_ns)) {
        }
    }

private:
    Totals::Sum& m_sum;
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
    const uint64_t duration_ns = now_ns() - start_ns;
    log("module", gettid(), start_ns, duration_ns);
    if (result == VK_SUCCESS) {
        remember(*out, *info);
    }
    return result;
}

template <typename Info>
VkResult create_pipelines(VkDevice device, VkPipelineCache cache, uint32_t count, const Info* infos,
                          const VkAllocationCallbacks* allocator, VkPipeline* out) {
    const auto create = next(create_pipelines<Info>, device);
    ++totals().creations_begun;
    const uint64_t start_ns = now_ns();
    const VkResult result = create(device, cache, count, infos, allocator, out);
    const uint64_t duration_ns = now_ns() - start_ns;
    log("call", gettid(), start_ns, duration_ns, count == 1 ? identify(*infos).kind : "batch");
    for (uint32_t index = 0; index < count; ++index) {
        if (out[index]) {
            const Identity identity = identify(infos[index]);
            remember(out[index], identity);
            log("pipeline", identity.kind, identity.hash);
        }
    }
    ++totals().creations_ended;
    return result;
}

// Shader objects take the place of pipelines, so they are logged as those are.
VkResult create_shaders(VkDevice device, uint32_t count, const VkShaderCreateInfoEXT* infos,
                        const VkAllocationCallbacks* allocator, VkShaderEXT* out) {
    const auto create = next(create_shaders, device);
    const uint64_t start_ns = now_ns();
    const VkResult result = create(device, count, infos, allocator, out);
    const uint64_t duration_ns = now_ns() - start_ns;
    log("call", gettid(), start_ns, duration_ns, "shader-object");
    for (uint32_t index = 0; index < count; ++index) {
        if (out[index]) {
            const Identity identity = identify(infos[index]);
            log("pipeline", identity.kind, identity.hash);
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
        {"vkCreateShadersEXT", create_shaders},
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
        TIMED(submit, vkQueueSubmit),
        TIMED(submit, vkQueueSubmit2),
        TIMED(submit, vkQueueSubmit2KHR),
        TIMED(present, vkQueuePresentKHR),
    };
    return hooks;
}

void on_device_created(const Device& device) {
    totals();
    log_device(device);
}

} // namespace games
