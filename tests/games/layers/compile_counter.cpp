// A layer below Preheat's that asks the driver whether it has to compile. It makes each creation with
// FAIL_ON_PIPELINE_COMPILE_REQUIRED first, and again as it came if that fails. Creation feedback would not do: it tells
// only of hits in a VkPipelineCache, and not of those in the driver's own cache. For each pipeline that is created, it
// logs
//   pipeline  KIND  HASH  MODULES  THREAD  START_NS  hit|compiled|unknown  NS_LOST_TO_THE_FAILED_ATTEMPT
#include "identity.hpp"
#include "log.hpp"

#include <unistd.h>

#include <cstring>
#include <vector>

namespace games {

const char* const layer_name = "compile_counter";

namespace {

constexpr auto fail_on_compile = VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;

// Of the structs that programs chain to a pipeline's create info; 0 for any other.
size_t size_of(VkStructureType type) {
    switch (type) {
    case VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO:
        return sizeof(VkPipelineCreateFlags2CreateInfo);
    case VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO:
        return sizeof(VkPipelineRenderingCreateInfo);
    case VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR:
        return sizeof(VkPipelineLibraryCreateInfoKHR);
    case VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT:
        return sizeof(VkGraphicsPipelineLibraryCreateInfoEXT);
    case VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO:
        return sizeof(VkPipelineCreationFeedbackCreateInfo);
    case VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO:
        return sizeof(VkPipelineRobustnessCreateInfo);
    case VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_LOCATION_INFO:
        return sizeof(VkRenderingAttachmentLocationInfo);
    case VK_STRUCTURE_TYPE_RENDERING_INPUT_ATTACHMENT_INDEX_INFO:
        return sizeof(VkRenderingInputAttachmentIndexInfo);
    case VK_STRUCTURE_TYPE_PIPELINE_FRAGMENT_SHADING_RATE_STATE_CREATE_INFO_KHR:
        return sizeof(VkPipelineFragmentShadingRateStateCreateInfoKHR);
    default:
        return 0;
    }
}

using StructCopies = std::vector<std::vector<uint64_t>>;

// The caller's chain must not be written to, so it is copied as far as its 64-bit flags. Returns false if it cannot be.
template <typename Info> bool forbid_compiling(Info& info, StructCopies& copies) {
    constexpr auto wide_flags = VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO;
    if (!find_in_chain<VkPipelineCreateFlags2CreateInfo>(info.pNext, wide_flags)) {
        info.flags |= fail_on_compile;
        return true;
    }
    for (const void** link = &info.pNext;;) {
        const VkStructureType type = static_cast<const VkBaseInStructure*>(*link)->sType;
        if (size_of(type) == 0) {
            return false;
        }
        void* copy = copies.emplace_back(size_of(type) / sizeof(uint64_t)).data();
        *link = std::memcpy(copy, *link, size_of(type));
        if (type == wide_flags) {
            static_cast<VkPipelineCreateFlags2CreateInfo*>(copy)->flags |= fail_on_compile;
            return true;
        }
        link = static_cast<const void**>(copy) + 1;
    }
}

void destroy_pipeline(VkDevice device, VkPipeline pipeline, const VkAllocationCallbacks* allocator) {
    next(destroy_pipeline, device)(device, pipeline, allocator);
}

// `create` passes create infos to the next layer, with the other parameters of the call.
template <typename Info, typename Create>
VkResult create_and_log(VkDevice device, uint32_t count, const Info* infos, const VkAllocationCallbacks* allocator,
                        VkPipeline* out, const Create& create) {
    std::vector<Info> attempts{infos, infos + count};
    std::vector<const char*> outcomes;
    StructCopies copies;
    bool may_compile = false;
    for (Info& attempt : attempts) {
        may_compile |= !(effective_flags(attempt.pNext, attempt.flags) & fail_on_compile);
        outcomes.push_back(forbid_compiling(attempt, copies) ? "hit" : "unknown");
    }

    const uint64_t start_ns = now_ns();
    uint64_t lost_ns = 0;
    VkResult result = create(attempts.data());
    if (result == VK_PIPELINE_COMPILE_REQUIRED && may_compile) {
        for (uint32_t index = 0; index < count; ++index) {
            if (out[index]) {
                destroy_pipeline(device, out[index], allocator);
            } else {
                outcomes[index] = "compiled";
            }
        }
        lost_ns = now_ns() - start_ns;
        result = create(infos);
    }

    for (uint32_t index = 0; index < count; ++index) {
        if (out[index]) {
            const Identity identity = identify(infos[index]);
            remember(out[index], identity);
            log("pipeline", identity.kind, identity.hash, identity.modules, gettid(), start_ns, outcomes[index],
                lost_ns / count);
        }
    }
    return result;
}

template <typename Info>
VkResult create_pipelines(VkDevice device, VkPipelineCache cache, uint32_t count, const Info* infos,
                          const VkAllocationCallbacks* allocator, VkPipeline* out) {
    return create_and_log(device, count, infos, allocator, out, [&](const Info* given) {
        return next(create_pipelines<Info>, device)(device, cache, count, given, allocator, out);
    });
}

// The driver's answer is needed within the call, so nothing is deferred.
VkResult create_ray_tracing(VkDevice device, VkDeferredOperationKHR operation, VkPipelineCache cache, uint32_t count,
                            const VkRayTracingPipelineCreateInfoKHR* infos, const VkAllocationCallbacks* allocator,
                            VkPipeline* out) {
    const VkResult result = create_and_log(device, count, infos, allocator, out, [&](const auto* given) {
        return next(create_ray_tracing, device)(device, VK_NULL_HANDLE, cache, count, given, allocator, out);
    });
    return operation && result == VK_SUCCESS ? VK_OPERATION_NOT_DEFERRED_KHR : result;
}

VkResult create_module(VkDevice device, const VkShaderModuleCreateInfo* info, const VkAllocationCallbacks* allocator,
                       VkShaderModule* out) {
    const VkResult result = next(create_module, device)(device, info, allocator, out);
    if (result == VK_SUCCESS) {
        remember(*out, *info);
    }
    return result;
}

} // namespace

std::span<const Hook> instance_hooks() {
    return {};
}

std::span<const Hook> device_hooks() {
    static const Hook hooks[] = {
        {"vkCreateShaderModule", create_module},
        {"vkCreateGraphicsPipelines", create_pipelines<VkGraphicsPipelineCreateInfo>},
        {"vkCreateComputePipelines", create_pipelines<VkComputePipelineCreateInfo>},
        {"vkCreateRayTracingPipelinesKHR", create_ray_tracing},
        {"vkDestroyPipeline", destroy_pipeline},
    };
    return hooks;
}

void on_device_created(const Device& device) {
    log_device(device);
}

} // namespace games
