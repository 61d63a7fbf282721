#include "host/layer/devices.hpp"

#include "host/base/c_text.hpp"
#include "host/layer/dispatch_map.hpp"
#include "host/platform/this_process.hpp"
#include "host/vulkan/description.hpp"

#include <vulkan/vk_layer.h>

#include <algorithm>
#include <list>

namespace preheat::layer {
namespace {

struct Instance {
    VkInstance handle = VK_NULL_HANDLE;
    PFN_vkGetInstanceProcAddr next = nullptr;
    std::string application_name;
    std::string engine_name;
    VkApplicationInfo application{};
    bool has_allocator = false;
    std::map<std::string_view, PFN_vkVoidFunction> functions;
};

// They are fetched as the instance is created. Later, the loader answers its last layer with the first one's functions.
constexpr std::array instance_functions{"vkDestroyInstance",
                                        "vkEnumerateDeviceExtensionProperties",
                                        "vkGetPhysicalDeviceFormatProperties",
                                        "vkGetPhysicalDeviceProperties",
                                        "vkGetPhysicalDeviceProperties2",
                                        "vkGetPhysicalDeviceProperties2KHR",
                                        "vkGetPhysicalDeviceFeatures2",
                                        "vkGetPhysicalDeviceFeatures2KHR"};

// A game need not destroy its devices, so their guests are closed as it exits. A forked copy has neither their threads
// nor a safe use of their databases, and leaves all alone.
class Guests {
public:
    static Guests& all() {
        static Guests& guests = *new Guests;
        return guests;
    }

    // In such a copy, and once exit() has come to us: our static objects and the plugins' end next.
    [[nodiscard]] static bool are_gone() { return s_are_gone.load(std::memory_order_relaxed); }

    [[nodiscard]] static bool are_anothers() { return s_are_anothers; }

    void add(Guest& guest) {
        const std::lock_guard lock{m_mutex};
        m_open.push_back(&guest);
        // Anew each time, so that it runs before the end of the plugin that was just loaded.
        platform::at_exit([] { all().close(); });
    }

    // False if it cannot safely be destroyed.
    bool remove(Guest& guest) {
        const std::lock_guard lock{m_mutex};
        return guest.close() && m_open.remove(&guest) != 0;
    }

private:
    Guests() {
        platform::after_fork([] {
            if (!all().m_open.empty()) {
                s_are_gone = s_are_anothers = true;
            }
        });
    }

    void close() {
        if (!s_are_gone.exchange(true)) {
            const std::lock_guard lock{m_mutex};
            std::ranges::for_each(m_open, &Guest::close);
        }
    }

    static inline std::atomic<bool> s_are_gone = false;
    static inline bool s_are_anothers = false;
    std::recursive_mutex m_mutex; // A signal handler may call exit() on the thread that holds it.
    std::list<Guest*> m_open;
};

DispatchMap<Instance> instances;
DispatchMap<Device> devices;

// Takes this layer's link off the loader's list.
template <class Info> auto take_link(const void* chain, VkStructureType type) {
    const auto* info = vulkan::find_chained<Info>(chain, type);
    while (info->function != VK_LAYER_LINK_INFO) {
        info = vulkan::find_chained<Info>(info->pNext, type);
    }
    const auto link = *info->u.pLayerInfo;
    const_cast<Info*>(info)->u.pLayerInfo = link.pNext;
    return link;
}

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

PFN_vkVoidFunction fetched_function(VkInstance instance, const char* name) {
    const auto& functions = instances[instance].functions;
    const auto found = functions.find(name);
    return found != functions.end() ? found->second : nullptr;
}

void invite_guest(Device& device, const Instance& instance, VkPhysicalDevice gpu, const VkDeviceCreateInfo& info,
                  bool has_allocator) {
    try {
        if (auto setup = Guests::are_gone() ? nullptr : setup_of_this_process()) {
            auto guest = std::make_unique<Guest>(
                std::move(setup), vulkan::Gpu{fetched_function, instance.handle, instance.application, gpu}, info,
                device.next.get_proc_addr, device.next.device, has_allocator || instance.has_allocator);
            Guests::all().add(*guest);
            device.owned_guest = std::move(guest);
        }
    } catch (const std::exception&) {
        // The game runs as it would without us.
    }
}

} // namespace

Guest* Device::guest() const {
    return Guests::are_gone() ? nullptr : owned_guest.get();
}

ReadyMade* Device::ready_made() const {
    return owned_guest && !Guests::are_anothers() ? owned_guest->ready_made() : nullptr;
}

Device& device_of(void* handle) {
    return devices[handle];
}

PFN_vkVoidFunction next_function(VkInstance instance, const char* name) {
    return instances[instance].next(instance, name);
}

VkResult create_instance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks* allocator,
                         VkInstance* handle) try {
    auto instance = instance_for(info->pApplicationInfo);
    instance->next = take_link<VkLayerInstanceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO)
                         .pfnNextGetInstanceProcAddr;
    const auto create = reinterpret_cast<PFN_vkCreateInstance>(instance->next(VK_NULL_HANDLE, "vkCreateInstance"));
    const VkResult result = create(info, allocator, handle);
    if (result == VK_SUCCESS) {
        instance->handle = *handle;
        instance->has_allocator = allocator != nullptr;
        for (const char* name : instance_functions) {
            instance->functions[name] = instance->next(*handle, name);
        }
        instances.add(*handle, std::move(instance));
    }
    return result;
} catch (const std::bad_alloc&) {
    return VK_ERROR_OUT_OF_HOST_MEMORY;
}

void destroy_instance(VkInstance handle, const VkAllocationCallbacks* allocator) {
    if (handle != VK_NULL_HANDLE) {
        const auto destroy = reinterpret_cast<PFN_vkDestroyInstance>(fetched_function(handle, "vkDestroyInstance"));
        instances.remove(handle);
        destroy(handle, allocator);
    }
}

VkResult create_device(VkPhysicalDevice gpu, const VkDeviceCreateInfo* info, const VkAllocationCallbacks* allocator,
                       VkDevice* handle) try {
    const Instance& instance = instances[gpu];
    const auto link = take_link<VkLayerDeviceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    const auto create = link.pfnNextGetInstanceProcAddr(instance.handle, "vkCreateDevice");
    const VkResult result = reinterpret_cast<PFN_vkCreateDevice>(create)(gpu, info, allocator, handle);
    if (result == VK_SUCCESS) {
        auto device = std::make_unique<Device>(Device{{link.pfnNextGetDeviceProcAddr, *handle}});
        invite_guest(*device, instance, gpu, *info, allocator != nullptr);
        devices.add(*handle, std::move(device));
    }
    return result;
} catch (const std::bad_alloc&) {
    return VK_ERROR_OUT_OF_HOST_MEMORY;
}

void destroy_device(VkDevice handle, const VkAllocationCallbacks* allocator) {
    if (handle == VK_NULL_HANDLE) {
        return;
    }
    const auto device = devices.remove(handle);
    if (ReadyMade* ours = device->ready_made()) {
        ours->destroy_all();
    }
    if (Guest* guest = device->guest(); guest == nullptr || !Guests::all().remove(*guest)) {
        [[maybe_unused]] const Guest* abandoned = device->owned_guest.release();
    }
    device->owned_guest.reset();
    device->next.vkDestroyDevice(handle, allocator);
}

} // namespace preheat::layer
