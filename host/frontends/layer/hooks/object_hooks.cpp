// Hooks for the calls that create and destroy a game's pipelines, and the objects that those are made of.
#include "host/frontends/layer/hooks/create_pipelines.hpp"
#include "host/frontends/layer/hooks/hooks.hpp"

namespace preheat::layer {
namespace {

using vulkan::to_number;

template <auto next, class Info, class Handle>
VKAPI_ATTR VkResult VKAPI_CALL create_object(VkDevice handle, const Info* info, const VkAllocationCallbacks* allocator,
                                             Handle* object) {
    const VkResult result = create_target<next>(handle, info, allocator, object);
    if (result == VK_SUCCESS) {
        tell(device_of(handle),
             [&](DeviceState& device_state) { device_state.created(to_number(*object), info, allocator != nullptr); });
    }
    return result;
}

VKAPI_ATTR VkResult VKAPI_CALL create_module(VkDevice handle, const VkShaderModuleCreateInfo* info,
                                             const VkAllocationCallbacks* allocator, VkShaderModule* module) {
    PrecreatedObjects::Module ready;
    tell(device_of(handle), [&](DeviceState& device_state) {
        if (allocator == nullptr && device_state.precreated() != nullptr) {
            ready = device_state.precreated()->take_module(*info);
        }
        if (ready.handle != VK_NULL_HANDLE) {
            device_state.recorder().created(ready.handle, std::move(ready.code));
        }
    });
    *module = ready.handle;
    return ready.handle != VK_NULL_HANDLE
               ? VK_SUCCESS
               : create_object<&DispatchTable::vkCreateShaderModule>(handle, info, allocator, module);
}

template <auto next, VkObjectType type, class Handle>
VKAPI_ATTR void VKAPI_CALL destroy_object(VkDevice handle, Handle object, const VkAllocationCallbacks* allocator) {
    const Device& device = device_of(handle);
    tell(device, [&](DeviceState& device_state) { device_state.recorder().destroyed(type, to_number(object)); });
    tell_targets_of_end(device, object);
    if (device.pipeline_handles == nullptr || ProcessExit::is_forked_child() ||
        !device.pipeline_handles->deferred_destroy().destroyed(type, to_number(object))) {
        (device.next.*next)(handle, object, allocator);
    }
}

template <auto next, class Info>
VKAPI_ATTR VkResult VKAPI_CALL create_pipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                                const Info* infos, const VkAllocationCallbacks* allocator,
                                                VkPipeline* pipelines) {
    const Device& device = device_of(handle);
    return Creation<Info>{device.next.*next, handle, cache, {infos, count}, allocator, pipelines}.on(device);
}

VKAPI_ATTR void VKAPI_CALL destroy_pipeline(VkDevice handle, VkPipeline pipeline,
                                            const VkAllocationCallbacks* allocator) {
    const Device& device = device_of(handle);
    if (device.pipeline_handles != nullptr && device.pipeline_handles->find(pipeline) != nullptr) {
        if (!ProcessExit::is_forked_child()) {
            device.pipeline_handles->destroy(pipeline);
        }
        return;
    }
    tell(device, [&](DeviceState& device_state) {
        device_state.recorder().destroyed(VK_OBJECT_TYPE_PIPELINE, to_number(pipeline));
    });
    if (PrecreatedObjects* precreated = device.precreated(); precreated == nullptr || !precreated->destroy(pipeline)) {
        device.next.vkDestroyPipeline(handle, pipeline, allocator);
    }
}

VKAPI_ATTR void VKAPI_CALL identify_module(VkDevice handle, VkShaderModule module,
                                           VkShaderModuleIdentifierEXT* identifier) {
    const Device& device = device_of(handle);
    device.next.vkGetShaderModuleIdentifierEXT(handle, module, identifier);
    tell(device, [&](DeviceState& device_state) { device_state.recorder().identified(*identifier, module); });
}

VKAPI_ATTR void VKAPI_CALL identify_code(VkDevice handle, const VkShaderModuleCreateInfo* info,
                                         VkShaderModuleIdentifierEXT* identifier) {
    const Device& device = device_of(handle);
    device.next.vkGetShaderModuleCreateInfoIdentifierEXT(handle, info, identifier);
    tell(device, [&](DeviceState& device_state) { device_state.recorder().identified(*identifier, *info); });
}

constexpr char nv_ray_tracing[] = "pipelines of VK_NV_ray_tracing";
constexpr char shader_objects[] = "shader objects";

// The only uint32_t argument of these commands is the count of objects.
template <auto next, const char* what, class... Argument>
VKAPI_ATTR VkResult VKAPI_CALL pass_and_count(VkDevice handle, Argument... arguments) {
    const Device& device = device_of(handle);
    tell(device, [&](DeviceState& device_state) {
        device_state.session().count_unknown(what, std::get<uint32_t>(std::tuple{arguments...}));
    });
    return (device.next.*next)(handle, arguments...);
}

} // namespace

#define HOOK_CREATION(Name) PREHEAT_HOOK(vkCreate##Name, create_object<&DispatchTable::vkCreate##Name>)
#define HOOK_DESTRUCTION(Name, TYPE)                                                                                   \
    PREHEAT_HOOK(vkDestroy##Name, destroy_object<&DispatchTable::vkDestroy##Name, VK_OBJECT_TYPE_##TYPE>)
#define HOOK_OBJECT(Name, TYPE) HOOK_CREATION(Name) HOOK_DESTRUCTION(Name, TYPE)

PFN_vkVoidFunction object_hook(std::string_view wanted) {
    PREHEAT_HOOK(vkCreateShaderModule, create_module)
    HOOK_DESTRUCTION(ShaderModule, SHADER_MODULE)
    HOOK_OBJECT(Sampler, SAMPLER)
    HOOK_OBJECT(SamplerYcbcrConversion, SAMPLER_YCBCR_CONVERSION)
    HOOK_OBJECT(SamplerYcbcrConversionKHR, SAMPLER_YCBCR_CONVERSION)
    HOOK_OBJECT(DescriptorSetLayout, DESCRIPTOR_SET_LAYOUT)
    HOOK_OBJECT(PipelineLayout, PIPELINE_LAYOUT)
    HOOK_OBJECT(RenderPass, RENDER_PASS)
    HOOK_CREATION(RenderPass2)
    HOOK_CREATION(RenderPass2KHR)
    PREHEAT_HOOK(vkCreateGraphicsPipelines, create_pipelines<&DispatchTable::vkCreateGraphicsPipelines>)
    PREHEAT_HOOK(vkCreateComputePipelines, create_pipelines<&DispatchTable::vkCreateComputePipelines>)
    PREHEAT_HOOK(vkDestroyPipeline, destroy_pipeline)
    PREHEAT_HOOK(vkGetShaderModuleIdentifierEXT, identify_module)
    PREHEAT_HOOK(vkGetShaderModuleCreateInfoIdentifierEXT, identify_code)
    PREHEAT_HOOK(vkCreateRayTracingPipelinesNV,
                 pass_and_count<&DispatchTable::vkCreateRayTracingPipelinesNV, nv_ray_tracing>)
    PREHEAT_HOOK(vkCreateShadersEXT, pass_and_count<&DispatchTable::vkCreateShadersEXT, shader_objects>)
    return ray_tracing_hook(wanted);
}

} // namespace preheat::layer
