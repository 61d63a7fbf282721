// What the layers here share: joining the loader's chain, and calling the next layer.
#pragma once
#include <vulkan/vulkan_core.h>

#include <span>
#include <unordered_map>

namespace games {

struct Hook {
    template <typename Function>
    Hook(const char* command_name, Function* hook_function)
        : name(command_name), function(reinterpret_cast<PFN_vkVoidFunction>(hook_function)) {}

    const char* name;
    PFN_vkVoidFunction function;
};

struct Device {
    VkDevice handle;
    PFN_vkGetDeviceProcAddr next_proc_addr;
    VkPhysicalDeviceProperties properties;
    VkPhysicalDeviceMemoryProperties memory;
    uint32_t first_queue_family;
    std::unordered_map<PFN_vkVoidFunction, PFN_vkVoidFunction> next_by_hook;
};

// Each layer defines these three. A device's hook is only used if the next layer has that command.
std::span<const Hook> instance_hooks();
std::span<const Hook> device_hooks();
void on_device_created(const Device& device);

// Of a VkDevice, a VkQueue or a VkCommandBuffer. The result lasts as long as the process. [any thread]
const Device& device_of(const void* handle);

// The next layer's function for the command that `hook` intercepts.
template <typename Function> Function* next(Function* hook, const void* handle) {
    return reinterpret_cast<Function*>(device_of(handle).next_by_hook.at(reinterpret_cast<PFN_vkVoidFunction>(hook)));
}

// The same for an instance's hook.
PFN_vkVoidFunction next_for(VkPhysicalDevice gpu, PFN_vkVoidFunction hook);

template <typename Struct> const Struct* find_in_chain(const void* chain, VkStructureType type) {
    const auto* link = static_cast<const VkBaseInStructure*>(chain);
    while (link && link->sType != type) {
        link = link->pNext;
    }
    return reinterpret_cast<const Struct*>(link);
}

} // namespace games
