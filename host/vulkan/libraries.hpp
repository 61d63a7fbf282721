// Takes a graphics pipeline apart into libraries. A shader library keeps as little state as it can, so that it
// serves many pipelines: what is in `lifted_states` becomes dynamic, and is set when the pipeline is bound.
#pragma once
#include "host/vulkan/plan.hpp"
#include "host/vulkan/shaders.hpp"

#include <span>

namespace preheat::vulkan {

// The handles in `whole` are StandIns'.
bool can_split(const VkGraphicsPipelineCreateInfo& whole);
// `shaders` are those of `whole`, and `layout` stands for its layout.
Part library_part(VkGraphicsPipelineLibraryFlagBitsEXT subset, const VkGraphicsPipelineCreateInfo& whole,
                  std::span<const Shader> shaders, ByteView layout);

bool is_dynamic(const VkGraphicsPipelineCreateInfo& info, VkDynamicState state);
// The states that are static in `whole` and dynamic in its libraries.
std::vector<VkDynamicState> lifted_states(const VkGraphicsPipelineCreateInfo& whole);

} // namespace preheat::vulkan
