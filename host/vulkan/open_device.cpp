#include "host/base/error.hpp"
#include "host/platform/shared_library.hpp"
#include "host/vulkan/builder.hpp"
#include "host/vulkan/driver.hpp"
#include "host/vulkan/features.hpp"
#include "host/vulkan/gpu.hpp"

#include <algorithm>

namespace preheat::vulkan {
namespace {

// What Vulkan 1.1 took in, for a game on 1.0, and what the extensions below need.
constexpr std::array instance_extensions{
    "VK_KHR_get_physical_device_properties2", "VK_KHR_device_group_creation",
    "VK_KHR_external_fence_capabilities",     "VK_KHR_external_memory_capabilities",
    "VK_KHR_external_semaphore_capabilities", "VK_KHR_surface",
    "VK_KHR_get_surface_capabilities2"};

// No window is opened, but a render pass may name the layouts for one. Each comes with what the instance needs for it.
constexpr std::pair<const char*, std::string_view> window_extensions[] = {
    {"VK_KHR_swapchain", "VK_KHR_surface"},
    {"VK_KHR_shared_presentable_image", "VK_KHR_get_surface_capabilities2"},
};

int strength_of(VkPhysicalDeviceType type) {
    constexpr std::array weakest_first{VK_PHYSICAL_DEVICE_TYPE_OTHER, VK_PHYSICAL_DEVICE_TYPE_CPU,
                                       VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU, VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU,
                                       VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU};
    return static_cast<int>(std::ranges::find(weakest_first, type) - weakest_first.begin());
}

// Drivers choose workarounds by the application's name, so we are the game as far as we know it.
VkApplicationInfo application_of(const std::optional<DeviceChoice>& choice) {
    if (!choice) {
        return {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3};
    }
    return {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
            .pApplicationName = choice->application.c_str(),
            .applicationVersion = choice->application_version,
            .pEngineName = choice->engine.c_str(),
            .engineVersion = choice->engine_version,
            .apiVersion = choice->api_version};
}

Abilities abilities_to_enable(const Gpu& gpu, const std::optional<DeviceChoice>& choice, const Options& options) {
    Abilities wanted = !choice || choice->takes_advice ? gpu.advice(options) : Abilities{};
    if (choice && choice->partial) {
        wanted = gpu.all_but_code_changing();
    }
    if (choice) {
        std::ranges::set_intersection(choice->enabled, gpu.supported(), std::inserter(wanted, wanted.end()));
    }
    return wanted;
}

#define LOAD(name) reinterpret_cast<PFN_##name>(m_get_proc_addr(m_instance.get(), #name))

class OwnDevice : public Builder {
public:
    OwnDevice(const DeviceRequest& request, const Options& options) {
        if (m_get_proc_addr == nullptr) {
            fail("the Vulkan loader has no vkGetInstanceProcAddr");
        }
        const VkApplicationInfo application = application_of(request.choice);
        const std::vector<const char*> of_instance = offered_instance_extensions();
        const VkInstanceCreateInfo instance_info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                                 .pApplicationInfo = &application,
                                                 .enabledExtensionCount = static_cast<uint32_t>(of_instance.size()),
                                                 .ppEnabledExtensionNames = of_instance.data()};
        VkInstance instance = VK_NULL_HANDLE;
        check(LOAD(vkCreateInstance)(&instance_info, nullptr, &instance), "vkCreateInstance");
        m_instance = {instance, [this](VkInstance ended) {
                          reinterpret_cast<PFN_vkDestroyInstance>(m_get_proc_addr(ended, "vkDestroyInstance"))(ended,
                                                                                                               nullptr);
                      }};

        VkPhysicalDevice physical = choose(request);
        const Gpu gpu{m_get_proc_addr, instance, application, physical};
        const float priority = 0;
        const VkDeviceQueueCreateInfo queue{
            .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &priority};
        const Abilities wanted = abilities_to_enable(gpu, request.choice, options);
        const Abilities for_window = request.choice ? wanted : gpu.supported();
        std::vector<const char*> extensions;
        for (const auto& [extension, needed] : window_extensions) {
            if (for_window.contains(extension) && std::ranges::count(of_instance, needed) != 0) {
                extensions.push_back(extension);
            }
        }
        VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queue,
                                .enabledExtensionCount = static_cast<uint32_t>(extensions.size()),
                                .ppEnabledExtensionNames = extensions.data()};
        const DeviceInfoAdditions additions{info, wanted};
        VkDevice device = VK_NULL_HANDLE;
        check(LOAD(vkCreateDevice)(physical, &info, nullptr, &device), "vkCreateDevice");
        m_device = {device, [this](VkDevice ended) { LOAD(vkDestroyDevice)(ended, nullptr); }};
        DeviceProfile profile = gpu.profile(info, options);
        profile.libraries = profile.libraries && !(request.choice && request.choice->unmodified);
        profile.splits = options.libraries && request.choice && request.choice->splits &&
                         profile.enabled.contains("graphicsPipelineLibrary") && gpu.can_split_any();
        m_driver.emplace(gpu.get_device_proc_addr(), device, std::move(profile));
    }

    [[nodiscard]] const DeviceProfile& profile() const override { return m_driver->profile(); }
    Bytes build_ahead(ByteView description, std::span<const Module> modules, Libraries libraries) override {
        return m_driver->build_ahead(description, modules, libraries);
    }

private:
    [[nodiscard]] std::vector<const char*> offered_instance_extensions() const {
        const auto all = list_of<VkExtensionProperties>("vkEnumerateInstanceExtensionProperties",
                                                        LOAD(vkEnumerateInstanceExtensionProperties), nullptr);
        std::vector<const char*> offered;
        std::ranges::copy_if(instance_extensions, std::back_inserter(offered), [&](std::string_view name) {
            return std::ranges::any_of(all, [&](const auto& one) { return name == one.extensionName; });
        });
        return offered;
    }

    [[nodiscard]] VkPhysicalDevice choose(const DeviceRequest& request) const {
        const auto devices =
            list_of<VkPhysicalDevice>("vkEnumeratePhysicalDevices", LOAD(vkEnumeratePhysicalDevices), m_instance.get());
        std::string names;
        std::vector<std::pair<bool, int>> ranks;
        for (VkPhysicalDevice device : devices) {
            VkPhysicalDeviceProperties properties;
            LOAD(vkGetPhysicalDeviceProperties)(device, &properties);
            names += format("{}{} is {}", names.empty() ? ": " : ", ", ranks.size(), properties.deviceName);
            ranks.emplace_back(request.choice && request.choice->vendor_id == properties.vendorID &&
                                   request.choice->device_id == properties.deviceID,
                               strength_of(properties.deviceType));
        }
        if (request.index && *request.index >= devices.size()) {
            refuse("there is no device {}{}", *request.index, names);
        }
        if (devices.empty()) {
            fail("Vulkan lists no device");
        }
        return devices[request.index.value_or(std::ranges::max_element(ranks) - ranks.begin())];
    }

    platform::SharedLibrary m_loader = platform::SharedLibrary::vulkan_loader();
    PFN_vkGetInstanceProcAddr m_get_proc_addr =
        reinterpret_cast<PFN_vkGetInstanceProcAddr>(m_loader.function("vkGetInstanceProcAddr"));
    std::shared_ptr<VkInstance_T> m_instance;
    std::shared_ptr<VkDevice_T> m_device;
    std::optional<Driver> m_driver;
};

} // namespace

std::unique_ptr<Builder> open_device(const DeviceRequest& request, const Options& options) {
    return std::make_unique<OwnDevice>(request, options);
}

} // namespace preheat::vulkan
