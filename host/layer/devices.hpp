// The game's instances and devices, as they are created and destroyed.
#pragma once
#include "host/layer/guest.hpp"

namespace preheat::layer {

// Older headers lack VK_EXT_shader_object, and its calls are only counted.
using PFN_vkCreateShadersEXT = VkResult (*)(VkDevice, uint32_t, const void*, const VkAllocationCallbacks*, void*);

// The device functions that the layer stands in front of, as the next layer or the driver has them.
struct Next {
    PFN_vkGetDeviceProcAddr get_proc_addr = nullptr;
    VkDevice device = VK_NULL_HANDLE;

#define PREHEAT_NEXT(name) PFN_##name name = reinterpret_cast<PFN_##name>(get_proc_addr(device, #name))
    PREHEAT_NEXT(vkCreateShaderModule);
    PREHEAT_NEXT(vkDestroyShaderModule);
    PREHEAT_NEXT(vkCreateSampler);
    PREHEAT_NEXT(vkDestroySampler);
    PREHEAT_NEXT(vkCreateSamplerYcbcrConversion);
    PREHEAT_NEXT(vkDestroySamplerYcbcrConversion);
    PREHEAT_NEXT(vkCreateSamplerYcbcrConversionKHR);
    PREHEAT_NEXT(vkDestroySamplerYcbcrConversionKHR);
    PREHEAT_NEXT(vkCreateDescriptorSetLayout);
    PREHEAT_NEXT(vkDestroyDescriptorSetLayout);
    PREHEAT_NEXT(vkCreatePipelineLayout);
    PREHEAT_NEXT(vkDestroyPipelineLayout);
    PREHEAT_NEXT(vkCreateRenderPass);
    PREHEAT_NEXT(vkCreateRenderPass2);
    PREHEAT_NEXT(vkCreateRenderPass2KHR);
    PREHEAT_NEXT(vkDestroyRenderPass);
    PREHEAT_NEXT(vkCreateGraphicsPipelines);
    PREHEAT_NEXT(vkCreateComputePipelines);
    PREHEAT_NEXT(vkDestroyPipeline);
    PREHEAT_NEXT(vkGetShaderModuleIdentifierEXT);
    PREHEAT_NEXT(vkGetShaderModuleCreateInfoIdentifierEXT);
    PREHEAT_NEXT(vkCreateRayTracingPipelinesKHR);
    PREHEAT_NEXT(vkCreateRayTracingPipelinesNV);
    PREHEAT_NEXT(vkCreateShadersEXT);
    PREHEAT_NEXT(vkQueuePresentKHR);
    PREHEAT_NEXT(vkQueueSubmit);
    PREHEAT_NEXT(vkQueueSubmit2);
    PREHEAT_NEXT(vkQueueSubmit2KHR);
    PREHEAT_NEXT(vkDestroyDevice);
#undef PREHEAT_NEXT
};

struct Device {
    Next next;
    std::unique_ptr<Guest> owned_guest;

    // Null if Preheat is off or has failed, in a forked copy of the process, and once the process is exiting.
    [[nodiscard]] Guest* guest() const;
    // The guest's, also while the process exits. It may be null.
    [[nodiscard]] ReadyMade* ready_made() const;
};

// By a device, or a queue of it.
Device& device_of(void* handle);
PFN_vkVoidFunction next_function(VkInstance instance, const char* name);

VkResult create_instance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks* allocator, VkInstance* handle);
void destroy_instance(VkInstance handle, const VkAllocationCallbacks* allocator);
VkResult create_device(VkPhysicalDevice gpu, const VkDeviceCreateInfo* info, const VkAllocationCallbacks* allocator,
                       VkDevice* handle);
void destroy_device(VkDevice handle, const VkAllocationCallbacks* allocator);

} // namespace preheat::layer
