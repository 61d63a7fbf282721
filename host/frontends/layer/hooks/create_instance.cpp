#include "host/frontends/layer/hooks/create_instance.hpp"

#include "host/core/base/c_text.hpp"
#include "host/frontends/layer/process_exit.hpp"

#include <algorithm>
#include <utility>

namespace preheat::layer {
namespace {

// These are fetched while the instance is created. Later, the loader would answer its last layer with the first layer's
// functions.
constexpr std::array instance_functions{"vkDestroyInstance",
                                        "vkEnumerateDeviceExtensionProperties",
                                        "vkGetPhysicalDeviceFormatProperties",
                                        "vkGetPhysicalDeviceMemoryProperties",
                                        "vkGetPhysicalDeviceQueueFamilyProperties",
                                        "vkGetPhysicalDeviceSurfaceCapabilitiesKHR",
                                        "vkGetPhysicalDeviceProperties",
                                        "vkGetPhysicalDeviceProperties2",
                                        "vkGetPhysicalDeviceProperties2KHR",
                                        "vkGetPhysicalDeviceFeatures2",
                                        "vkGetPhysicalDeviceFeatures2KHR"};

std::unique_ptr<Instance> instance_for(const VkApplicationInfo* given) {
    auto instance = std::make_unique<Instance>();
    VkApplicationInfo& application = instance->application;
    application = given != nullptr ? *given : VkApplicationInfo{VK_STRUCTURE_TYPE_APPLICATION_INFO};
    application.pNext = nullptr;
    application.pApplicationName = (instance->application_name = text_of(application.pApplicationName)).c_str();
    application.pEngineName = (instance->engine_name = text_of(application.pEngineName)).c_str();
    application.apiVersion = std::max(application.apiVersion, VK_API_VERSION_1_0);
    return instance;
}

} // namespace

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL fetched_function(VkInstance instance, const char* name) {
    const auto& functions = instances[instance].functions;
    const auto found = functions.find(name);
    return found != functions.end() ? found->second : nullptr;
}

VKAPI_ATTR VkResult VKAPI_CALL create_instance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks* allocator,
                                               VkInstance* handle) try {
    auto instance = instance_for(info->pApplicationInfo);
    auto& links = links_of<VkLayerInstanceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
    instance->next = std::exchange(links, links->pNext)->pfnNextGetInstanceProcAddr;
    const auto create = reinterpret_cast<PFN_vkCreateInstance>(instance->next(VK_NULL_HANDLE, "vkCreateInstance"));
    const VkResult result = create(info, allocator, handle);
    if (result == VK_SUCCESS) {
        instance->handle = *handle;
        instance->has_allocator = allocator != nullptr;
        instance->extensions.insert(info->ppEnabledExtensionNames,
                                    info->ppEnabledExtensionNames + info->enabledExtensionCount);
        for (const char* name : instance_functions) {
            instance->functions[name] = instance->next(*handle, name);
        }
        instances.add(*handle, std::move(instance));
    }
    return result;
} catch (const std::bad_alloc&) {
    return VK_ERROR_OUT_OF_HOST_MEMORY;
}

VKAPI_ATTR void VKAPI_CALL destroy_instance(VkInstance handle, const VkAllocationCallbacks* allocator) {
    if (handle != VK_NULL_HANDLE) {
        const auto destroy = reinterpret_cast<PFN_vkDestroyInstance>(fetched_function(handle, "vkDestroyInstance"));
        ProcessExit::all().leave_instance(handle);
        instances.remove(handle);
        destroy(handle, allocator);
    }
}

} // namespace preheat::layer
