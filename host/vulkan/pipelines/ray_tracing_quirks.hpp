#pragma once
#include "host/vulkan/create_info/description.hpp"
#include "host/vulkan/device/profile.hpp"

namespace preheat::vulkan {

// Returns whether `description` is of a ray tracing pipeline, on NVIDIA's driver. Its version 580 has two quirks:
// - A stage that a live pipeline already has, even from another module, is left out of a new pipeline's
//   VkPipelineCache. That data misses in the next run.
// - Destroying such a pipeline can deadlock with creating one on another thread.
inline bool has_ray_tracing_quirks(const DeviceProfile& device, ByteView description) {
    return device.driver.starts_with("NVIDIA ") &&
           type_of_description(description) == VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR;
}

} // namespace preheat::vulkan
