// The layer's one export, and the functions that it hands to the loader. No command of a command buffer passes through
// here.
#include "host/layer/creation.hpp"
#include "host/layer/devices.hpp"
#include "host/vulkan/description.hpp"

#include <vulkan/vk_layer.h>

namespace preheat::layer {
namespace {

using vulkan::to_number;

// Whatever goes wrong in `step`, the game goes on.
template <class Step> void tell(const Device& device, Step step) noexcept {
    if (Guest* guest = device.guest()) {
        guest->guarded([&] { step(*guest); });
    }
}

template <auto next, class Info, class Handle>
VkResult create_object(VkDevice handle, const Info* info, const VkAllocationCallbacks* allocator, Handle* object) {
    const Device& device = device_of(handle);
    const VkResult result = (device.next.*next)(handle, info, allocator, object);
    if (result == VK_SUCCESS) {
        tell(device, [&](Guest& guest) { guest.recorder().created(to_number(*object), info); });
    }
    return result;
}

template <auto next, VkObjectType type, class Handle>
void destroy_object(VkDevice handle, Handle object, const VkAllocationCallbacks* allocator) {
    const Device& device = device_of(handle);
    tell(device, [&](Guest& guest) { guest.recorder().destroyed(type, to_number(object)); });
    (device.next.*next)(handle, object, allocator);
}

template <auto next, class Info>
VkResult create_pipelines(VkDevice handle, VkPipelineCache cache, uint32_t count, const Info* infos,
                          const VkAllocationCallbacks* allocator, VkPipeline* pipelines) {
    const Device& device = device_of(handle);
    const Creation<Info> call{device.next.*next, handle, cache, {infos, count}, allocator, pipelines};
    Guest* guest = device.guest();
    return guest != nullptr ? call.with(*guest) : call.as_asked();
}

void destroy_pipeline(VkDevice handle, VkPipeline pipeline, const VkAllocationCallbacks* allocator) {
    if (ReadyMade* ours = device_of(handle).ready_made(); ours == nullptr || !ours->destroy(pipeline)) {
        destroy_object<&Next::vkDestroyPipeline, VK_OBJECT_TYPE_PIPELINE>(handle, pipeline, allocator);
    }
}

void identify_module(VkDevice handle, VkShaderModule module, VkShaderModuleIdentifierEXT* identifier) {
    const Device& device = device_of(handle);
    device.next.vkGetShaderModuleIdentifierEXT(handle, module, identifier);
    tell(device, [&](Guest& guest) { guest.recorder().identified(*identifier, module); });
}

void identify_code(VkDevice handle, const VkShaderModuleCreateInfo* info, VkShaderModuleIdentifierEXT* identifier) {
    const Device& device = device_of(handle);
    device.next.vkGetShaderModuleCreateInfoIdentifierEXT(handle, info, identifier);
    tell(device, [&](Guest& guest) { guest.recorder().identified(*identifier, *info); });
}

constexpr char ray_tracing[] = "ray tracing pipelines";
constexpr char shader_objects[] = "shader objects";

// Each of these calls has one number, which is the count.
template <auto next, const char* what, class... Argument>
VkResult pass_and_count(VkDevice handle, Argument... arguments) {
    const Device& device = device_of(handle);
    tell(device, [&](Guest& guest) { guest.not_recorded(what, std::get<uint32_t>(std::tuple{arguments...})); });
    return (device.next.*next)(handle, arguments...);
}

VkResult present(VkQueue queue, const VkPresentInfoKHR* info) {
    const Device& device = device_of(queue);
    tell(device, [](Guest& guest) { guest.waits().presented(); });
    return device.next.vkQueuePresentKHR(queue, info);
}

template <auto next, class Info> VkResult submit(VkQueue queue, uint32_t count, const Info* infos, VkFence fence) {
    const Device& device = device_of(queue);
    if (fence != VK_NULL_HANDLE) {
        tell(device, [](Guest& guest) { guest.waits().submitted_with_fence(); });
    }
    return (device.next.*next)(queue, count, infos, fence);
}

#define HOOK(name, ...)                                                                                                \
    if (wanted == #name) {                                                                                             \
        return reinterpret_cast<PFN_vkVoidFunction>(static_cast<PFN_##name>(__VA_ARGS__));                             \
    }
#define HOOK_CREATION(Name) HOOK(vkCreate##Name, create_object<&Next::vkCreate##Name>)
#define HOOK_OBJECT(Name, TYPE)                                                                                        \
    HOOK_CREATION(Name) HOOK(vkDestroy##Name, destroy_object<&Next::vkDestroy##Name, VK_OBJECT_TYPE_##TYPE>)

PFN_vkVoidFunction guests_hook(std::string_view wanted) {
    HOOK_OBJECT(ShaderModule, SHADER_MODULE)
    HOOK_OBJECT(Sampler, SAMPLER)
    HOOK_OBJECT(SamplerYcbcrConversion, SAMPLER_YCBCR_CONVERSION)
    HOOK_OBJECT(SamplerYcbcrConversionKHR, SAMPLER_YCBCR_CONVERSION)
    HOOK_OBJECT(DescriptorSetLayout, DESCRIPTOR_SET_LAYOUT)
    HOOK_OBJECT(PipelineLayout, PIPELINE_LAYOUT)
    HOOK_OBJECT(RenderPass, RENDER_PASS)
    HOOK_CREATION(RenderPass2)
    HOOK_CREATION(RenderPass2KHR)
    HOOK(vkCreateGraphicsPipelines, create_pipelines<&Next::vkCreateGraphicsPipelines>)
    HOOK(vkCreateComputePipelines, create_pipelines<&Next::vkCreateComputePipelines>)
    HOOK(vkDestroyPipeline, destroy_pipeline)
    HOOK(vkGetShaderModuleIdentifierEXT, identify_module)
    HOOK(vkGetShaderModuleCreateInfoIdentifierEXT, identify_code)
    HOOK(vkCreateRayTracingPipelinesKHR, pass_and_count<&Next::vkCreateRayTracingPipelinesKHR, ray_tracing>)
    HOOK(vkCreateRayTracingPipelinesNV, pass_and_count<&Next::vkCreateRayTracingPipelinesNV, ray_tracing>)
    HOOK(vkCreateShadersEXT, pass_and_count<&Next::vkCreateShadersEXT, shader_objects>)
    HOOK(vkQueuePresentKHR, present)
    HOOK(vkQueueSubmit, submit<&Next::vkQueueSubmit>)
    HOOK(vkQueueSubmit2, submit<&Next::vkQueueSubmit2>)
    HOOK(vkQueueSubmit2KHR, submit<&Next::vkQueueSubmit2KHR>)
    return nullptr;
}

PFN_vkVoidFunction get_device_proc_addr(VkDevice handle, const char* name) {
    const std::string_view wanted = name;
    HOOK(vkGetDeviceProcAddr, get_device_proc_addr)
    HOOK(vkDestroyDevice, destroy_device)
    if (handle == VK_NULL_HANDLE) {
        return nullptr;
    }
    const Device& device = device_of(handle);
    const PFN_vkVoidFunction next = device.next.get_proc_addr(handle, name);
    const PFN_vkVoidFunction ours = next != nullptr && device.guest() != nullptr ? guests_hook(wanted) : nullptr;
    return ours != nullptr ? ours : next;
}

PFN_vkVoidFunction get_instance_proc_addr(VkInstance instance, const char* name) {
    const std::string_view wanted = name;
    HOOK(vkGetInstanceProcAddr, get_instance_proc_addr)
    HOOK(vkCreateInstance, create_instance)
    HOOK(vkDestroyInstance, destroy_instance)
    HOOK(vkCreateDevice, create_device)
    HOOK(vkGetDeviceProcAddr, get_device_proc_addr)
    HOOK(vkDestroyDevice, destroy_device)
    const PFN_vkVoidFunction next = instance != VK_NULL_HANDLE ? next_function(instance, name) : nullptr;
    const PFN_vkVoidFunction ours = next != nullptr ? guests_hook(wanted) : nullptr;
    return ours != nullptr ? ours : next;
}

} // namespace
} // namespace preheat::layer

VkResult vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface* pVersionStruct) { // NOLINT(*-naming)
    constexpr uint32_t version = 2;
    if (pVersionStruct->loaderLayerInterfaceVersion < version) {
        return VK_ERROR_INITIALIZATION_FAILED;
    }
    pVersionStruct->loaderLayerInterfaceVersion = version;
    pVersionStruct->pfnGetInstanceProcAddr = preheat::layer::get_instance_proc_addr;
    pVersionStruct->pfnGetDeviceProcAddr = preheat::layer::get_device_proc_addr;
    pVersionStruct->pfnGetPhysicalDeviceProcAddr = nullptr;
    return VK_SUCCESS;
}
