// What differs between the kinds of pipeline. A new kind needs a value of PipelineKind, a row in the table in
// pipeline_kind.cpp, and the cases and overloads that the compiler then asks for.
#pragma once
#include "host/vulkan/create_info/description.hpp"

#include <cstdlib>

namespace preheat::vulkan {

struct DispatchTable;

enum class PipelineKind { graphics, compute, ray_tracing };

struct PipelineTraits {
    PipelineKind kind;
    VkStructureType structure_type; // The sType of its create info.
    VkPipelineBindPoint bind_point;
    VkShaderStageFlags stages; // The stages that such a pipeline can have.
    bool can_be_split;         // Preheat can build it as libraries, and link those.
    // Creates one pipeline from its create info.
    VkResult (*create)(const DispatchTable& vk, VkPipelineCache cache, const void* info, VkPipeline& pipeline);
};

// These return null for a struct that creates no pipeline, and for a stage that belongs to no kind.
const PipelineTraits* find_pipeline_kind(VkStructureType type);
const PipelineTraits* find_pipeline_kind(VkShaderStageFlagBits stage);
// Throws an Error for a struct that creates no pipeline.
const PipelineTraits& pipeline_kind_of(VkStructureType type);

// Calls `visit` with a pipeline's create info, as the struct that its sType names. Throws an Error for any other
// struct.
template <class Visit> auto visit_pipeline(const void* info, Visit visit) {
    switch (pipeline_kind_of(static_cast<const VkBaseInStructure*>(info)->sType).kind) {
    case PipelineKind::graphics:
        return visit(*static_cast<const VkGraphicsPipelineCreateInfo*>(info));
    case PipelineKind::compute:
        return visit(*static_cast<const VkComputePipelineCreateInfo*>(info));
    case PipelineKind::ray_tracing:
        return visit(*static_cast<const VkRayTracingPipelineCreateInfoKHR*>(info));
    }
    std::abort();
}

template <class Visit> auto visit_pipeline(const CreateInfo& info, Visit visit) {
    return visit_pipeline(&info.as<VkBaseInStructure>(), visit);
}

// The same for the kinds that an embedding game can declare. Throws an Error for a ray tracing pipeline too.
template <class Visit> auto visit_declared_pipeline(const CreateInfo& info, Visit visit) {
    switch (pipeline_kind_of(info.type()).kind) {
    case PipelineKind::graphics:
        return visit(info.as<const VkGraphicsPipelineCreateInfo>());
    case PipelineKind::compute:
        return visit(info.as<const VkComputePipelineCreateInfo>());
    case PipelineKind::ray_tracing:
        break;
    }
    fail("a ray tracing pipeline is only built as it was recorded");
}

inline std::span<const VkPipelineShaderStageCreateInfo> stages_of(const VkGraphicsPipelineCreateInfo& info) {
    return span_of(info.pStages, info.stageCount);
}

inline std::span<const VkPipelineShaderStageCreateInfo> stages_of(const VkComputePipelineCreateInfo& info) {
    return {&info.stage, 1};
}

inline std::span<const VkPipelineShaderStageCreateInfo> stages_of(const VkRayTracingPipelineCreateInfoKHR& info) {
    return span_of(info.pStages, info.stageCount);
}

// The stages belong to `info`, and may be changed.
std::span<VkPipelineShaderStageCreateInfo> stages_of(const CreateInfo& info);

} // namespace preheat::vulkan
