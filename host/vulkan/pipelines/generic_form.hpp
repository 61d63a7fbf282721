// Before play, a stage is built with generic state, and with stand-ins for the game's layout and render pass. A driver
// leaves much of that out of its cache key. So a library or compute pipeline that has no data of its own is offered
// that of its generic form, and the driver decides whether it hits.
#pragma once
#include "host/vulkan/pipelines/plan.hpp"
#include "host/vulkan/pipelines/shader_stages.hpp"

#include <optional>

namespace preheat::vulkan {

// Returns the library of a vertex, mesh or fragment stage with generic state. With `colour_attachments` it is for a
// render pass that has so many, and otherwise for dynamic rendering.
BuildUnit generic_library(const ReflectedStage& shader, ByteView layout, std::optional<uint32_t> colour_attachments);

// Returns the description with which the stage of a planned unit may have been built ahead. Returns none for a unit
// that has several stages, or is a whole graphics pipeline.
std::optional<Bytes> generic_form(const BuildUnit& unit);

// `info` has a render pass, and its handles come from PlaceholderHandles.
uint32_t colour_attachments_of(const VkGraphicsPipelineCreateInfo& info);

} // namespace preheat::vulkan
