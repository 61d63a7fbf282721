#include "gpu.hpp"

#include "pipelines.hpp"

namespace demo {

void check(VkResult result, const char* doing) {
    if (result != VK_SUCCESS) {
        throw std::runtime_error(std::string{"Vulkan gave error "} + std::to_string(result) + " while " + doing + ".");
    }
}

void Cleanup::run() {
    for (; !m_steps.empty(); m_steps.pop_back()) {
        m_steps.back()();
    }
}

Gpu::Gpu(Pipelines& pipelines, const std::vector<const char*>& window_extensions) {
    const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                    .pApplicationInfo = &application,
                                    .enabledExtensionCount = static_cast<uint32_t>(window_extensions.size()),
                                    .ppEnabledExtensionNames = window_extensions.data()};
    check(vkCreateInstance(&info, nullptr, &instance), "looking for a driver");
    m_cleanup.add([this] { vkDestroyInstance(instance, nullptr); });
    choose_physical_device();
    create_device(pipelines, !window_extensions.empty());
}

void Gpu::choose_physical_device() {
    int best = 0;
    for (VkPhysicalDevice candidate : list_of<VkPhysicalDevice>(vkEnumeratePhysicalDevices, instance)) {
        VkPhysicalDeviceProperties properties;
        vkGetPhysicalDeviceProperties(candidate, &properties);
        const int rank = properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU     ? 3
                         : properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU ? 2
                                                                                           : 1;
        const auto families = list_of<VkQueueFamilyProperties>(vkGetPhysicalDeviceQueueFamilyProperties, candidate);
        constexpr VkQueueFlags needed = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
        for (uint32_t family = 0; family < families.size(); ++family) {
            if (rank > best && properties.apiVersion >= VK_API_VERSION_1_3 &&
                (families[family].queueFlags & needed) == needed) {
                best = rank;
                physical_device = candidate;
                name = properties.deviceName;
                queue_family = family;
            }
        }
    }
    if (best == 0) {
        throw std::runtime_error("No device has Vulkan 1.3. Install your GPU's driver, or Mesa's lavapipe.");
    }
}

void Gpu::create_device(Pipelines& pipelines, bool presents) {
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue_info{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                             .queueFamilyIndex = queue_family,
                                             .queueCount = 1,
                                             .pQueuePriorities = &priority};
    VkPhysicalDeviceVulkan13Features features{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
                                              .dynamicRendering = VK_TRUE,
                                              .maintenance4 = VK_TRUE};
    const char* swapchain = VK_KHR_SWAPCHAIN_EXTENSION_NAME;
    VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                            .pNext = &features,
                            .queueCreateInfoCount = 1,
                            .pQueueCreateInfos = &queue_info,
                            .enabledExtensionCount = presents ? 1U : 0U,
                            .ppEnabledExtensionNames = &swapchain};
    pipelines.complete_device_info(*this, info);
    check(vkCreateDevice(physical_device, &info, nullptr, &device), "opening the device");
    m_cleanup.add([this] { vkDestroyDevice(device, nullptr); });
    vkGetDeviceQueue(device, queue_family, 0, &queue);
    pipelines.attach(*this, info);
    m_cleanup.add([&pipelines] { pipelines.detach(); });
}

} // namespace demo
