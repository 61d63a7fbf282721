#pragma once
#include <vulkan/vulkan_core.h>

#include <functional>
#include <string>
#include <vector>

namespace demo {

class Pipelines;

// Throws on any result but success.
void check(VkResult result, const char* doing);

// Runs what it was given when it ends, last first.
class Cleanup {
public:
    Cleanup() = default;
    Cleanup(const Cleanup&) = delete;
    Cleanup& operator=(const Cleanup&) = delete;
    ~Cleanup() { run(); }

    void add(std::function<void()> step) { m_steps.push_back(std::move(step)); }
    void run();

    // Makes an object with a vkCreate... function, and destroys it at the end.
    template <class Info, class Handle>
    Handle make(VkDevice device, VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
                void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*), const Info& info) {
        Handle handle = VK_NULL_HANDLE;
        check(create(device, &info, nullptr, &handle), "creating an object");
        add([=] { destroy(device, handle, nullptr); });
        return handle;
    }

private:
    std::vector<std::function<void()>> m_steps;
};

// A Vulkan 1.3 device with one queue. `pipelines` is attached to it for as long as it lives.
class Gpu {
public:
    // With `window_extensions`, the instance's, the device can also present.
    Gpu(Pipelines& pipelines, const std::vector<const char*>& window_extensions);

    const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                        .pApplicationName = "preheat-demo",
                                        .apiVersion = VK_API_VERSION_1_3};
    VkInstance instance = VK_NULL_HANDLE;
    VkPhysicalDevice physical_device = VK_NULL_HANDLE;
    std::string name;
    uint32_t queue_family = 0;
    VkDevice device = VK_NULL_HANDLE;
    VkQueue queue = VK_NULL_HANDLE;

private:
    void choose_physical_device();
    void create_device(Pipelines& pipelines, bool presents);

    Cleanup m_cleanup;
};

// Calls one of Vulkan's listing functions, first for the count and then for the items.
template <class Item, class List, class... Arguments> std::vector<Item> list_of(List list, Arguments... arguments) {
    uint32_t count = 0;
    list(arguments..., &count, nullptr);
    std::vector<Item> items(count);
    list(arguments..., &count, items.data());
    items.resize(count);
    return items;
}

} // namespace demo
