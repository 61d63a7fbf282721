// A Vulkan driver that does nothing, so that a replay on it costs only what Preheat and the loader do.
#include <vulkan/vk_icd.h>

#include <atomic>
#include <cstring>
#include <map>
#include <string_view>

namespace {

// The loader keeps its table in the first word of each dispatchable object.
template <class Handle> Handle new_dispatchable() {
    return reinterpret_cast<Handle>(new VK_LOADER_DATA{.loaderMagic = ICD_LOADER_MAGIC});
}

template <class Handle> Handle new_handle() {
    static std::atomic<uintptr_t> count = 0;
    return reinterpret_cast<Handle>(++count);
}

template <class Element> VkResult list_one(const Element& only, uint32_t* count, Element* elements) {
    if (elements != nullptr) {
        *elements = only;
    }
    *count = 1;
    return VK_SUCCESS;
}

void properties(VkPhysicalDevice /*gpu*/, VkPhysicalDeviceProperties* all) {
    *all = {.apiVersion = VK_API_VERSION_1_3, .deviceName = "a driver that does nothing"};
    std::memset(&all->limits, 0x7f, sizeof all->limits);
}

void features(VkPhysicalDevice /*gpu*/, VkPhysicalDeviceFeatures2* all) {
    all->features = {};
    for (auto* link = static_cast<VkBaseOutStructure*>(all->pNext); link != nullptr; link = link->pNext) {
        if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES) {
            auto& newest = *reinterpret_cast<VkPhysicalDeviceVulkan13Features*>(link);
            newest.dynamicRendering = newest.maintenance4 = VK_TRUE;
        }
    }
}

VkResult cache_data(VkDevice /*device*/, VkPipelineCache /*cache*/, size_t* size, void* data) {
    const VkPipelineCacheHeaderVersionOne header{sizeof header, VK_PIPELINE_CACHE_HEADER_VERSION_ONE};
    if (data != nullptr) {
        std::memcpy(data, &header, sizeof header);
    }
    *size = sizeof header;
    return VK_SUCCESS;
}

PFN_vkVoidFunction function(void* handle, const char* name);

#define FUNCTION(name, ...)                                                                                            \
    { #name, reinterpret_cast < PFN_vkVoidFunction>(static_cast <PFN_##name>(__VA_ARGS__)) }

template <class Handle> VkResult give(Handle* place, Handle handle) {
    *place = handle;
    return VK_SUCCESS;
}

const auto create = []<class Handle>(VkDevice, auto, auto, Handle* made) { return give(made, new_handle<Handle>()); };
const auto create_pipeline = [](auto, auto, uint32_t, auto, auto, VkPipeline* made) {
    return give(made, new_handle<VkPipeline>());
};

const std::map<std::string_view, PFN_vkVoidFunction> functions{
    FUNCTION(vkEnumerateInstanceVersion, [](uint32_t* version) { return give(version, VK_API_VERSION_1_3); }),
    FUNCTION(vkEnumerateInstanceExtensionProperties, [](auto, uint32_t* count, auto) { return give(count, 0U); }),
    FUNCTION(vkEnumerateDeviceExtensionProperties, [](auto, auto, uint32_t* count, auto) { return give(count, 0U); }),
    FUNCTION(vkCreateInstance, [](auto, auto, VkInstance* made) { return give(made, new_dispatchable<VkInstance>()); }),
    FUNCTION(vkCreateDevice, [](auto, auto, auto, VkDevice* made) { return give(made, new_dispatchable<VkDevice>()); }),
    FUNCTION(vkGetDeviceQueue, [](auto, auto, auto, VkQueue* queue) { *queue = new_dispatchable<VkQueue>(); }),
    FUNCTION(vkEnumeratePhysicalDevices,
             [](auto, uint32_t* count, VkPhysicalDevice* gpus) {
                 static auto* const gpu = new_dispatchable<VkPhysicalDevice>();
                 return list_one(gpu, count, gpus);
             }),
    FUNCTION(vkGetPhysicalDeviceQueueFamilyProperties,
             [](auto, uint32_t* count, VkQueueFamilyProperties* families) {
                 list_one({VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT, 1}, count, families);
             }),
    FUNCTION(vkGetPhysicalDeviceProperties, properties),
    FUNCTION(vkGetPhysicalDeviceProperties2, [](auto gpu, auto* all) { properties(gpu, &all->properties); }),
    FUNCTION(vkGetPhysicalDeviceFeatures2, features),
    FUNCTION(vkGetPhysicalDeviceFormatProperties,
             [](auto, auto, auto* uses) {
                 *uses = {~0U, ~0U, ~0U};
             }),
    FUNCTION(vkGetDeviceProcAddr, [](VkDevice device, const char* name) { return function(device, name); }),
    FUNCTION(vkCreateShaderModule, create),
    FUNCTION(vkCreateDescriptorSetLayout, create),
    FUNCTION(vkCreatePipelineLayout, create),
    FUNCTION(vkCreatePipelineCache, create),
    FUNCTION(vkCreateGraphicsPipelines, create_pipeline),
    FUNCTION(vkGetPipelineCacheData, cache_data),
};

// Each of the others is one that destroys something, or that is never called.
PFN_vkVoidFunction function(void* /*handle*/, const char* name) {
    const auto found = functions.find(name);
    return found != functions.end() ? found->second : +[] {};
}

} // namespace

VkResult vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t* pVersion) { // NOLINT(*-naming)
    return give(pVersion, 5U);
}

PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance instance, const char* pName) { // NOLINT(*-naming)
    return std::string_view{pName}.starts_with("vk_icd") ? nullptr : function(instance, pName);
}
