#include "chain.hpp"

#include <vulkan/vk_layer.h>

#include <atomic>
#include <string_view>

namespace games {
namespace {

// A list that only grows, so that reading takes no lock, and a thread that outlives main() still finds its entry.
// The newest entry wins, since the loader uses the address of a destroyed object's dispatch table again.
template <typename Value> class ByDispatchTable {
public:
    void add(const void* handle, Value value) {
        auto* entry = new Entry{table_of(handle), std::move(value), m_newest.load()};
        while (!m_newest.compare_exchange_weak(entry->older, entry)) {
        }
    }

    const Value& at(const void* handle) const {
        const Entry* entry = m_newest.load();
        while (entry->table != table_of(handle)) {
            entry = entry->older;
        }
        return entry->value;
    }

private:
    struct Entry {
        const void* table;
        Value value;
        Entry* older;
    };

    static const void* table_of(const void* handle) { return *static_cast<const void* const*>(handle); }

    std::atomic<Entry*> m_newest{nullptr};
};

struct Instance {
    VkInstance handle;
    PFN_vkGetInstanceProcAddr next_proc_addr;
    PFN_vkGetPhysicalDeviceProperties get_properties;
    PFN_vkGetPhysicalDeviceMemoryProperties get_memory_properties;
    std::unordered_map<PFN_vkVoidFunction, PFN_vkVoidFunction> next_by_hook;
};

ByDispatchTable<Instance> instances;
ByDispatchTable<Device> devices;

// Returns this layer's link, and leaves the next layer's in the loader's struct.
template <typename LoaderInfo> auto take_link(const void* chain, VkStructureType type) {
    auto* info = const_cast<LoaderInfo*>(find_in_chain<LoaderInfo>(chain, type));
    while (info->function != VK_LAYER_LINK_INFO) {
        info = const_cast<LoaderInfo*>(find_in_chain<LoaderInfo>(info->pNext, type));
    }
    const auto link = *info->u.pLayerInfo;
    info->u.pLayerInfo = link.pNext;
    return link;
}

VkResult create_instance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks* allocator, VkInstance* out) {
    const auto find = take_link<VkLayerInstanceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO)
                          .pfnNextGetInstanceProcAddr;
    const VkResult result = reinterpret_cast<PFN_vkCreateInstance>(find({}, "vkCreateInstance"))(info, allocator, out);
    if (result == VK_SUCCESS) {
        Instance instance{
            *out, find,
            reinterpret_cast<PFN_vkGetPhysicalDeviceProperties>(find(*out, "vkGetPhysicalDeviceProperties")),
            reinterpret_cast<PFN_vkGetPhysicalDeviceMemoryProperties>(
                find(*out, "vkGetPhysicalDeviceMemoryProperties"))};
        // Later the loader would answer with the top of the chain.
        for (const Hook& hook : instance_hooks()) {
            instance.next_by_hook[hook.function] = find(*out, hook.name);
        }
        instances.add(*out, std::move(instance));
    }
    return result;
}

VkResult create_device(VkPhysicalDevice gpu, const VkDeviceCreateInfo* info, const VkAllocationCallbacks* allocator,
                       VkDevice* out) {
    const Instance& instance = instances.at(gpu);
    const auto link = take_link<VkLayerDeviceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    const auto create =
        reinterpret_cast<PFN_vkCreateDevice>(link.pfnNextGetInstanceProcAddr(instance.handle, "vkCreateDevice"));
    const VkResult result = create(gpu, info, allocator, out);
    if (result != VK_SUCCESS) {
        return result;
    }
    Device device{.handle = *out, .next_proc_addr = link.pfnNextGetDeviceProcAddr};
    instance.get_properties(gpu, &device.properties);
    instance.get_memory_properties(gpu, &device.memory);
    device.first_queue_family = info->queueCreateInfoCount > 0 ? info->pQueueCreateInfos->queueFamilyIndex : 0;
    for (const Hook& hook : device_hooks()) {
        device.next_by_hook[hook.function] = device.next_proc_addr(*out, hook.name);
    }
    devices.add(*out, std::move(device));
    on_device_created(devices.at(*out));
    return result;
}

PFN_vkVoidFunction find_hook(std::span<const Hook> hooks, std::string_view name) {
    for (const Hook& hook : hooks) {
        if (name == hook.name) {
            return hook.function;
        }
    }
    return nullptr;
}

PFN_vkVoidFunction get_device_proc_addr(VkDevice device, const char* name) {
    if (std::string_view{name} == "vkGetDeviceProcAddr") {
        return reinterpret_cast<PFN_vkVoidFunction>(get_device_proc_addr);
    }
    const PFN_vkVoidFunction next_function = devices.at(device).next_proc_addr(device, name);
    const PFN_vkVoidFunction hook = find_hook(device_hooks(), name);
    return hook && next_function ? hook : next_function;
}

PFN_vkVoidFunction get_instance_proc_addr(VkInstance instance, const char* name) {
    const Hook own[] = {{"vkGetInstanceProcAddr", get_instance_proc_addr},
                        {"vkGetDeviceProcAddr", get_device_proc_addr},
                        {"vkCreateInstance", create_instance},
                        {"vkCreateDevice", create_device}};
    for (const auto hooks : {std::span<const Hook>{own}, instance_hooks()}) {
        if (const PFN_vkVoidFunction hook = find_hook(hooks, name)) {
            return hook;
        }
    }
    return instance ? instances.at(instance).next_proc_addr(instance, name) : nullptr;
}

} // namespace

PFN_vkVoidFunction next_for(VkPhysicalDevice gpu, PFN_vkVoidFunction hook) {
    return instances.at(gpu).next_by_hook.at(hook);
}

const Device& device_of(const void* handle) {
    return devices.at(handle);
}

} // namespace games

extern "C" [[gnu::visibility("default")]] VkResult games_layer_negotiate(VkNegotiateLayerInterface* loader) {
    loader->loaderLayerInterfaceVersion = 2;
    loader->pfnGetInstanceProcAddr = games::get_instance_proc_addr;
    loader->pfnGetDeviceProcAddr = games::get_device_proc_addr;
    loader->pfnGetPhysicalDeviceProcAddr = nullptr;
    return VK_SUCCESS;
}
