// Names a pipeline by a hash that is the same in every process, to match what a game created with what a worker built.
// It owes nothing to Preheat's descriptions. It covers the code, entry point and specialisation data of each stage, the
// flags that change the code, and the shaders of a link. For a whole graphics pipeline it also covers the dynamic
// states, the vertex attributes, the topology, the cull mode and the formats of dynamic rendering. Layouts and all
// other state are left out, since a replay may rightly differ in whatever Vulkan ignores.
#pragma once
#include <vulkan/vulkan_core.h>

#include <cstdint>
#include <string>

namespace games {

struct Identity {
    // compute, whole, library, optimised-link, fast-link, shader-object, ray-tracing, ray-tracing-library, or interface
    // for a graphics library that has no shader.
    const char* kind;
    uint64_t hash;
    // Of the stages alone, which is what a library gives to a link's hash.
    uint64_t stages_hash;
    // The hash of each stage's code, with a space after it. A link has those of its libraries.
    std::string modules;
};

// [any thread]
Identity identify(const VkComputePipelineCreateInfo& info);
Identity identify(const VkGraphicsPipelineCreateInfo& info);
Identity identify(const VkRayTracingPipelineCreateInfoKHR& info);
Identity identify(const VkShaderCreateInfoEXT& info);
void remember(VkShaderModule module, const VkShaderModuleCreateInfo& info);
void remember(VkPipeline pipeline, const Identity& identity);

// The 64-bit flags in `chain`, or else `flags`.
VkPipelineCreateFlags2 effective_flags(const void* chain, VkPipelineCreateFlags flags);

} // namespace games
