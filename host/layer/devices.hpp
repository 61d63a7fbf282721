// The game's instances and devices, as they are created and destroyed.
#pragma once
#include "host/layer/guest.hpp"

namespace preheat::layer {

// The device functions that the layer stands in front of.
#define PREHEAT_HOOKED_FUNCTIONS(X)                                                                                    \
    X(vkCreateShaderModule)                                                                                            \
    X(vkDestroyShaderModule)                                                                                           \
    X(vkCreateSampler)                                                                                                 \
    X(vkDestroySampler)                                                                                                \
    X(vkCreateSamplerYcbcrConversion) X(vkDestroySamplerYcbcrConversion) X(vkCreateSamplerYcbcrConversionKHR)          \
        X(vkDestroySamplerYcbcrConversionKHR) X(vkCreateDescriptorSetLayout) X(vkDestroyDescriptorSetLayout)           \
            X(vkCreatePipelineLayout) X(vkDestroyPipelineLayout) X(vkCreateRenderPass) X(vkCreateRenderPass2)          \
                X(vkCreateRenderPass2KHR) X(vkDestroyRenderPass) X(vkCreateGraphicsPipelines)                          \
                    X(vkCreateComputePipelines) X(vkDestroyPipeline) X(vkGetShaderModuleIdentifierEXT)                 \
                        X(vkGetShaderModuleCreateInfoIdentifierEXT) X(vkCreateRayTracingPipelinesKHR)                  \
                            X(vkCreateRayTracingPipelinesNV) X(vkCreateShadersEXT) X(vkQueuePresentKHR)                \
                                X(vkQueueSubmit) X(vkQueueSubmit2) X(vkQueueSubmit2KHR)

// Older headers lack VK_EXT_shader_object, and its calls are only counted.
using PFN_vkCreateShadersEXT = VkResult (*)(VkDevice, uint32_t, const void*, const VkAllocationCallbacks*, void*);

// Those of the next layer, or of the driver.
struct Next {
    PFN_vkGetDeviceProcAddr get_proc_addr = nullptr;
    VkDevice device = VK_NULL_HANDLE;

#define PREHEAT_NEXT(name) PFN_##name name = reinterpret_cast<PFN_##name>(get_proc_addr(device, #name));
    PREHEAT_HOOKED_FUNCTIONS(PREHEAT_NEXT)
    PREHEAT_NEXT(vkDestroyDevice)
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
