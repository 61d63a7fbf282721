#pragma once
#include "host/vulkan/reflection/shader_reflection.hpp"

#include <vulkan/vulkan_core.h>

namespace preheat::vulkan {

// Returns 0 for a ray tracing stage, which Preheat builds only in a recorded pipeline, and for an unknown one.
inline VkShaderStageFlagBits stage_flag(preheat_stage_kind stage) {
    constexpr std::array flags{VkShaderStageFlagBits{},
                               VK_SHADER_STAGE_VERTEX_BIT,
                               VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT,
                               VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT,
                               VK_SHADER_STAGE_GEOMETRY_BIT,
                               VK_SHADER_STAGE_FRAGMENT_BIT,
                               VK_SHADER_STAGE_COMPUTE_BIT,
                               VK_SHADER_STAGE_TASK_BIT_EXT,
                               VK_SHADER_STAGE_MESH_BIT_EXT};
    return flags[stage < flags.size() ? stage : 0];
}

// Returns the entry point that `info` selects. A zero stage or a null name matches any. Throws unless exactly one
// matches.
const EntryPoint& entry_point_of(const ShaderReflection& reflection, const VkPipelineShaderStageCreateInfo& info);

// A stage of a pipeline, with what reflection says of it.
struct ReflectedStage {
    VkPipelineShaderStageCreateInfo info;
    Hash module;
    const ShaderReflection* reflection;
    const EntryPoint* entry;
};

} // namespace preheat::vulkan
