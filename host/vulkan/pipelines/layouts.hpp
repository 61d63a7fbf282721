// The layouts that are derived from shaders. Preheat's are made so that a stage gets the same layout alone as in any
// pipeline whose stages declare the shared sets alike, and no other set in common.
#pragma once
#include "host/vulkan/create_info/create_flags.hpp"
#include "host/vulkan/device/profile.hpp"
#include "host/vulkan/pipelines/shader_stages.hpp"

#include <span>

namespace preheat::vulkan {

// With descriptor heaps, a pipeline must have no layout.
template <class PipelineInfo> bool takes_reflected_layout(const PipelineInfo& info) {
    return info.layout == VK_NULL_HANDLE && (flags_of(info) & VK_PIPELINE_CREATE_2_DESCRIPTOR_HEAP_BIT_EXT) == 0;
}

// The bindings of a descriptor set layout by their numbers. Immutable samplers come from PlaceholderHandles.
using SetBindings = std::map<uint32_t, VkDescriptorSetLayoutBinding>;
Bytes describe_set(const SetBindings& set);

// Returns whether a layout's VkDescriptorType is valid for the one that reflection gives.
bool descriptor_serves(uint32_t offered, uint32_t declared);

// It ends the reason of a NeedsPipeline for two kinds of resource at one binding.
inline constexpr const char* colliding_bindings_advice =
    "If the source is HLSL, whose registers b0, t0, s0 and u0 all become binding 0, move them apart with a setting "
    "such as translator.glslang.register_shifts = t=16, s=32, u=48.";

// Returns the description of a pipeline layout with all that `shaders` declare. With `alone`, an empty set that another
// stage may fill is left null. Throws NeedsPipeline where SPIR-V does not say enough, and an Error with
// PREHEAT_UNSUPPORTED for a module that is unreadable.
Bytes reflected_layout(std::span<const ReflectedStage> shaders, const DeviceProfile& device, bool alone);

// Returns a guess at a game's own layout: the generic form of one with just what `shaders` declare. It throws as above.
Bytes guessed_layout(std::span<const ReflectedStage> shaders, const DeviceProfile& device);
// Returns a game's `layout` as a guess would have it, for a pipeline with `stage`. Its bindings are in order and are
// visible to all stages, and its push constants are one range from 0. A layout with flags stays as it is.
Bytes generic_layout(ByteView layout, VkShaderStageFlagBits stage);

// Returns `layout` without the sets that a library for `stages` does not use. Only a layout with independent sets loses
// any.
Bytes library_layout(ByteView layout, VkShaderStageFlags stages);

} // namespace preheat::vulkan
