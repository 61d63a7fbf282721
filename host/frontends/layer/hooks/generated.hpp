// What vk.xml says of the places where a VkPipeline reaches a lower layer. generate_hooks.py writes it for the headers
// that we are built with.
#pragma once
#include <vulkan/vulkan_core.h>

#include <span>
#include <string_view>

namespace preheat::layer::generated {

// The hook of a draw or a dispatch, which may be left out, of a command that needs the bound pipeline, or of a command
// that takes a pipeline, where the driver's handle replaces the layer's. Each hook then calls the function that has its
// index in Device::next_of_generated.
struct Hook {
    const char* name;
    PFN_vkVoidFunction function;
};
extern const std::span<const Hook> hooks;

// The versions and extensions in which the hooks find every pipeline handle, in order of name.
extern const std::span<const std::string_view> followed_extensions;

} // namespace preheat::layer::generated
