// Takes a graphics pipeline apart into libraries.
#pragma once
#include "host/vulkan/pipelines/plan.hpp"
#include "host/vulkan/pipelines/shader_stages.hpp"

#include <span>

namespace preheat::vulkan {

inline constexpr auto vertex_input = VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT;
inline constexpr auto pre_raster_shaders = VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT;
inline constexpr auto fragment_shader = VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT;
inline constexpr auto fragment_output = VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT;

// Where Preheat binds the pipeline, a shader library keeps as little static state as it can, so that it serves many
// pipelines. The state is then `lifted`: what lifted_states() returns becomes dynamic, and is set at the bind.
enum class StaticState { lifted, kept };

// The handles in `whole` come from PlaceholderHandles.
bool can_split(const VkGraphicsPipelineCreateInfo& whole);
// `shaders` are those of `whole`, and `layout` stands for its layout. Only lifting needs their reflection.
std::vector<BuildUnit> split_into_libraries(const VkGraphicsPipelineCreateInfo& whole,
                                            std::span<const ReflectedStage> shaders, ByteView layout,
                                            StaticState state);
BuildUnit library_unit(VkGraphicsPipelineLibraryFlagBitsEXT subset, const VkGraphicsPipelineCreateInfo& whole,
                       std::span<const ReflectedStage> shaders, ByteView layout, StaticState state);

bool is_dynamic(const VkGraphicsPipelineCreateInfo& info, VkDynamicState state);
// Returns the states that are static in `whole` and dynamic in its libraries.
std::vector<VkDynamicState> lifted_states(const VkGraphicsPipelineCreateInfo& whole);
// Returns the dynamic states of a library whose pipeline has none.
std::vector<VkDynamicState> lifted_states(VkGraphicsPipelineLibraryFlagsEXT subset);

} // namespace preheat::vulkan
