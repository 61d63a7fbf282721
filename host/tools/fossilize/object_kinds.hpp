// The kinds of object that an archive holds, and where its JSON has them.
#pragma once
#include "host/tools/fossilize/archives.hpp"

#include <vulkan/vulkan_core.h>

namespace preheat::fossilize {

struct Kind {
    Tag tag;
    VkObjectType object;
    const char* word;
    const char* section;
    VkStructureType creates;
};

inline constexpr Kind kinds[] = {
    {Tag::sampler, VK_OBJECT_TYPE_SAMPLER, "sampler", "samplers", VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO},
    {Tag::set_layout, VK_OBJECT_TYPE_DESCRIPTOR_SET_LAYOUT, "set layout", "setLayouts",
     VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO},
    {Tag::pipeline_layout, VK_OBJECT_TYPE_PIPELINE_LAYOUT, "layout", "pipelineLayouts",
     VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO},
    {Tag::module, VK_OBJECT_TYPE_SHADER_MODULE, "module", "shaderModules", VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO},
    {Tag::render_pass, VK_OBJECT_TYPE_RENDER_PASS, "render pass", "renderPasses",
     VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO},
    {Tag::render_pass, VK_OBJECT_TYPE_RENDER_PASS, "render pass", "renderPasses2",
     VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO_2},
    {Tag::graphics_pipeline, VK_OBJECT_TYPE_PIPELINE, "pipeline", "graphicsPipelines",
     VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO},
    {Tag::compute_pipeline, VK_OBJECT_TYPE_PIPELINE, "pipeline", "computePipelines",
     VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO},
    {Tag::ray_tracing_pipeline, VK_OBJECT_TYPE_PIPELINE, "pipeline", "raytracingPipelines",
     VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR},
};

} // namespace preheat::fossilize
