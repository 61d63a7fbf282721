#include "host/vulkan/pipelines/pipeline_kind.hpp"

#include "host/vulkan/device/dispatch_table.hpp"

#include <algorithm>

namespace preheat::vulkan {
namespace {

template <auto command, class Info>
VkResult create_one(const DispatchTable& vk, VkPipelineCache cache, const void* info, VkPipeline& pipeline) {
    return (vk.*command)(vk.device, cache, 1, static_cast<const Info*>(info), nullptr, &pipeline);
}

VkResult create_ray_tracing(const DispatchTable& vk, VkPipelineCache cache, const void* info, VkPipeline& pipeline) {
    if (vk.vkCreateRayTracingPipelinesKHR == nullptr) {
        return VK_ERROR_EXTENSION_NOT_PRESENT;
    }
    return vk.vkCreateRayTracingPipelinesKHR(vk.device, VK_NULL_HANDLE, cache, 1,
                                             static_cast<const VkRayTracingPipelineCreateInfoKHR*>(info), nullptr,
                                             &pipeline);
}

constexpr PipelineTraits kinds[] = {
    {.kind = PipelineKind::graphics,
     .structure_type = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
     .bind_point = VK_PIPELINE_BIND_POINT_GRAPHICS,
     .stages = VK_SHADER_STAGE_ALL_GRAPHICS | VK_SHADER_STAGE_TASK_BIT_EXT | VK_SHADER_STAGE_MESH_BIT_EXT,
     .can_be_split = true,
     .create = create_one<&DispatchTable::vkCreateGraphicsPipelines, VkGraphicsPipelineCreateInfo>},
    {.kind = PipelineKind::compute,
     .structure_type = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
     .bind_point = VK_PIPELINE_BIND_POINT_COMPUTE,
     .stages = VK_SHADER_STAGE_COMPUTE_BIT,
     .can_be_split = false,
     .create = create_one<&DispatchTable::vkCreateComputePipelines, VkComputePipelineCreateInfo>},
    {.kind = PipelineKind::ray_tracing,
     .structure_type = VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR,
     .bind_point = VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR,
     .stages = VK_SHADER_STAGE_RAYGEN_BIT_KHR | VK_SHADER_STAGE_ANY_HIT_BIT_KHR | VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR |
               VK_SHADER_STAGE_MISS_BIT_KHR | VK_SHADER_STAGE_INTERSECTION_BIT_KHR | VK_SHADER_STAGE_CALLABLE_BIT_KHR,
     .can_be_split = false,
     .create = create_ray_tracing},
};

} // namespace

const PipelineTraits* find_pipeline_kind(VkStructureType type) {
    const auto* found = std::ranges::find(kinds, type, &PipelineTraits::structure_type);
    return found != std::end(kinds) ? found : nullptr;
}

const PipelineTraits* find_pipeline_kind(VkShaderStageFlagBits stage) {
    const auto* found =
        std::ranges::find_if(kinds, [&](const PipelineTraits& kind) { return (kind.stages & stage) != 0; });
    return found != std::end(kinds) ? found : nullptr;
}

const PipelineTraits& pipeline_kind_of(VkStructureType type) {
    const PipelineTraits* kind = find_pipeline_kind(type);
    if (kind == nullptr) {
        fail("a stored description is not of a pipeline");
    }
    return *kind;
}

std::span<VkPipelineShaderStageCreateInfo> stages_of(const CreateInfo& info) {
    const auto stages = visit_pipeline(info, [](const auto& pipeline) { return stages_of(pipeline); });
    return {const_cast<VkPipelineShaderStageCreateInfo*>(stages.data()), stages.size()};
}

} // namespace preheat::vulkan
