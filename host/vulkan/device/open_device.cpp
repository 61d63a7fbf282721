#include "host/core/base/error.hpp"
#include "host/core/platform/shared_library.hpp"
#include "host/vulkan/device/builder.hpp"
#include "host/vulkan/device/enable_features.hpp"
#include "host/vulkan/device/physical_device.hpp"
#include "host/vulkan/device/support.hpp"
#include "host/vulkan/pipelines/object_factory.hpp"

#include <algorithm>

namespace preheat::vulkan {
namespace {

// The extensions that were promoted to Vulkan 1.1, for a game on 1.0, and those that window_extensions need.
const FeatureSet usual_instance_extensions{
    "VK_KHR_get_physical_device_properties2", "VK_KHR_device_group_creation",
    "VK_KHR_external_fence_capabilities",     "VK_KHR_external_memory_capabilities",
    "VK_KHR_external_semaphore_capabilities", "VK_KHR_surface",
    "VK_KHR_get_surface_capabilities2"};

// No window is opened, but a render pass may name the layouts for one. Each comes with what the instance needs for it.
constexpr std::pair<const char*, std::string_view> window_extensions[] = {
    {"VK_KHR_swapchain", "VK_KHR_surface"},
    {"VK_KHR_shared_presentable_image", "VK_KHR_get_surface_capabilities2"},
};

// With one of these a driver opens the display itself. The extensions for windows do nothing until there is one.
bool is_for_display(const std::string& extension) {
    return extension.find("_display") != std::string::npos;
}

int strength_of(VkPhysicalDeviceType type) {
    constexpr std::array weakest_first{VK_PHYSICAL_DEVICE_TYPE_OTHER, VK_PHYSICAL_DEVICE_TYPE_CPU,
                                       VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU, VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU,
                                       VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU};
    return static_cast<int>(std::ranges::find(weakest_first, type) - weakest_first.begin());
}

// Drivers choose workarounds by the application's name, so a worker gives the game's names as far as they are known.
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

FeatureSet features_to_enable(const PhysicalDevice& gpu, const std::optional<DeviceChoice>& choice,
                              const Options& options) {
    FeatureSet wanted = !choice || choice->takes_advice ? gpu.advice(options) : FeatureSet{};
    if (choice && choice->partial) {
        wanted = gpu.all_but_code_changing();
    }
    if (choice) {
        std::ranges::set_intersection(choice->enabled, gpu.supported(), std::inserter(wanted, wanted.end()));
    }
    return wanted;
}

constexpr float queue_priority = 0;
constexpr VkDeviceQueueCreateInfo one_queue{
    .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &queue_priority};
constexpr VkDeviceCreateInfo bare_device{
    .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .queueCreateInfoCount = 1, .pQueueCreateInfos = &one_queue};

// Enables the game's own extensions and feature structs, also those that this build does not know. `configuration`
// outlives `device`.
void enable_as_recorded(DeviceInfoEditor& device, const PhysicalDevice& gpu, const DeviceConfiguration& configuration) {
    const FeatureSet supported = gpu.supported();
    // An extension that is not supported came from one of the game's layers, or the driver has changed.
    for (const std::string& name : configuration.choice.enabled) {
        if (is_extension(name) && supported.contains(name) && !is_for_display(name)) {
            device.add_extension(name.c_str());
        }
    }
    for (const auto& [type, flags] : configuration.features) {
        const registry::FeatureStruct* known = find_feature_struct(type);
        const bool is_offered =
            type == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2 ||
            (known != nullptr ? has_any(supported, known->sources) : gpu.supported_flags(type).size() == flags.size());
        // A list may give a struct fewer members than the driver reads.
        const registry::FeatureStruct* layout =
            type == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2 ? &registry::core_features : known;
        if (is_offered && !flags.empty() && (layout == nullptr || layout->features.size() <= flags.size())) {
            device.add_feature_struct(type, flags);
        }
    }
}

// Enables features by their names. That is for another GPU than the game's, and where only the names are known.
void enable_by_names(DeviceInfoEditor& device, const PhysicalDevice& gpu, const std::optional<DeviceChoice>& choice,
                     const FeatureSet& of_instance, const Options& options) {
    const FeatureSet wanted = features_to_enable(gpu, choice, options);
    const FeatureSet for_window = choice ? wanted : gpu.supported();
    for (const auto& [extension, needed] : window_extensions) {
        if (for_window.contains(extension) && of_instance.contains(needed)) {
            device.add_extension(extension);
        }
    }
    device.add_all(wanted);
}

// The layer enables pipeline libraries for its own use where the GPU and this machine's settings allow it, whatever it
// did on another machine. Returns false if that makes no difference.
bool choose_libraries_as_layer(DeviceChoice& choice, const PhysicalDevice& gpu, const Options& options) {
    const FeatureSet libraries{VK_EXT_GRAPHICS_PIPELINE_LIBRARY_EXTENSION_NAME, "graphicsPipelineLibrary"};
    FeatureSet games_own = choice.enabled;
    std::erase_if(games_own, [&](const std::string& name) { return choice.splits && libraries.contains(name); });
    const bool splits = options.libraries && leaves_libraries_to_layer(games_own) && gpu.can_split_any();
    if (!choice.unmodified || choice.partial || splits == choice.splits) {
        return false;
    }
    choice.splits = splits;
    choice.enabled = std::move(games_own);
    if (splits) {
        choice.enabled.insert(libraries.begin(), libraries.end());
        choice.enabled.insert(VK_KHR_PIPELINE_LIBRARY_EXTENSION_NAME);
    }
    return true;
}

#define LOAD(name) reinterpret_cast<PFN_##name>(m_get_proc_addr(m_instance.get(), #name))

class WorkerDevice : public PipelineBuilder {
public:
    WorkerDevice(const DeviceRequest& request, const Options& options) {
        if (m_get_proc_addr == nullptr) {
            fail("the Vulkan loader has no vkGetInstanceProcAddr");
        }
        const bool is_listed = !request.listed.empty();
        const std::optional<DeviceConfiguration> configuration = is_listed ? best_fit(request) : request.configuration;
        auto choice = configuration ? std::optional{configuration->choice} : std::nullopt;
        const VkApplicationInfo application = application_of(choice);
        const FeatureSet of_instance = instance_extensions_for(configuration);
        create_instance(application, of_instance);

        VkPhysicalDevice physical = choose(request, application);
        const PhysicalDevice gpu{m_get_proc_addr, m_instance.get(), application, physical};
        const bool is_games_gpu = configuration && likeness(physical, *configuration, application) == Likeness::same;
        std::optional<DeviceInfoEditor> device;
        const bool has_other_libraries = is_listed && choose_libraries_as_layer(*choice, gpu, options);
        if (is_games_gpu && !has_other_libraries && !configuration->features.empty()) {
            enable_as_recorded(device.emplace(bare_device), gpu, *configuration);
        }
        // After a change of driver, a feature may be gone.
        if (!device || create_device(physical, device->info()) != VK_SUCCESS) {
            enable_by_names(device.emplace(bare_device), gpu, choice, of_instance, options);
            check(create_device(physical, device->info()), "vkCreateDevice");
        }
        DeviceProfile profile = gpu.profile(device->info(), options);
        profile.libraries = profile.libraries && !(choice && choice->unmodified);
        profile.splits = options.libraries && choice && choice->splits &&
                         profile.enabled.contains("graphicsPipelineLibrary") && gpu.can_split_any();
        profile.is_games_device =
            is_games_gpu && !is_listed && features_in_key(profile.enabled) == features_in_key(choice->enabled);
        m_factory.emplace(gpu.get_device_proc_addr(), m_device.get(), std::move(profile));
    }

    [[nodiscard]] const DeviceProfile& profile() const override { return m_factory->profile(); }
    Bytes build_ahead(ByteView description, std::span<const ModuleCode> modules, Libraries libraries) override {
        return m_factory->build_ahead(description, modules, libraries);
    }

private:
    // One GPU may be listed once for each of its drivers.
    enum class Likeness { none, other_driver, same };

    [[nodiscard]] FeatureSet instance_extensions_for(const std::optional<DeviceConfiguration>& configuration) const {
        FeatureSet extensions;
        for (const VkExtensionProperties& offered : list_of<VkExtensionProperties>(
                 "vkEnumerateInstanceExtensionProperties", LOAD(vkEnumerateInstanceExtensionProperties), nullptr)) {
            const std::string name = offered.extensionName;
            const bool is_games = configuration && configuration->instance_extensions.contains(name);
            if (usual_instance_extensions.contains(name) || (is_games && !is_for_display(name))) {
                extensions.insert(name);
            }
        }
        return extensions;
    }

    void create_instance(const VkApplicationInfo& application, const FeatureSet& extensions) {
        std::vector<const char*> names(extensions.size());
        std::ranges::transform(extensions, names.begin(), [](const std::string& name) { return name.c_str(); });
        const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                        .pApplicationInfo = &application,
                                        .enabledExtensionCount = static_cast<uint32_t>(names.size()),
                                        .ppEnabledExtensionNames = names.data()};
        VkInstance instance = VK_NULL_HANDLE;
        check(LOAD(vkCreateInstance)(&info, nullptr, &instance), "vkCreateInstance");
        const auto destroy = reinterpret_cast<PFN_vkDestroyInstance>(m_get_proc_addr(instance, "vkDestroyInstance"));
        m_instance = {instance, [destroy](VkInstance ended) { destroy(ended, nullptr); }};
    }

    VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo& info) {
        VkDevice device = VK_NULL_HANDLE;
        const VkResult result = LOAD(vkCreateDevice)(physical, &info, nullptr, &device);
        if (result == VK_SUCCESS) {
            m_device = {device, [this](VkDevice ended) { LOAD(vkDestroyDevice)(ended, nullptr); }};
        }
        return result;
    }

    [[nodiscard]] Likeness likeness(VkPhysicalDevice device, const DeviceConfiguration& games,
                                    const VkApplicationInfo& application) const {
        VkPhysicalDeviceProperties properties;
        LOAD(vkGetPhysicalDeviceProperties)(device, &properties);
        if (games.choice.vendor_id != properties.vendorID || games.choice.device_id != properties.deviceID) {
            return Likeness::none;
        }
        const bool has_same_driver =
            games.driver_id == 0 ||
            games.driver_id == PhysicalDevice{m_get_proc_addr, m_instance.get(), application, device}.driver_id();
        return has_same_driver ? Likeness::same : Likeness::other_driver;
    }

    // A game asks the same of GPUs with the same driver, as far as they offer it. The application is known only once a
    // configuration is chosen, so this has an instance of its own.
    [[nodiscard]] std::optional<DeviceConfiguration> best_fit(const DeviceRequest& request) {
        if (request.listed.size() == 1) {
            return request.listed.front();
        }
        const VkApplicationInfo application = application_of(std::nullopt);
        create_instance(application, instance_extensions_for(std::nullopt));
        VkPhysicalDevice physical = choose(request, application);
        VkPhysicalDeviceProperties properties;
        LOAD(vkGetPhysicalDeviceProperties)(physical, &properties);
        const PhysicalDevice gpu{m_get_proc_addr, m_instance.get(), application, physical};
        const uint32_t driver = gpu.driver_id();
        const FeatureSet supported = gpu.supported();
        m_instance.reset();
        return std::ranges::max(request.listed, {}, [&](const DeviceConfiguration& one) {
            const bool has_vendor = one.choice.vendor_id == properties.vendorID;
            const bool has_driver = has_vendor && (one.driver_id == 0 || one.driver_id == driver);
            // A GPU that offered more shows more of what the game wants.
            const auto offered = std::ranges::count_if(
                one.choice.enabled, [&](const std::string& name) { return supported.contains(name); });
            const bool is_same = has_driver && one.choice.device_id == properties.deviceID;
            return std::tuple{is_same, has_driver, has_vendor, is_same ? 0 : offered};
        });
    }

    // Another machine's GPU says nothing about which of this one's the game will use.
    [[nodiscard]] VkPhysicalDevice choose(const DeviceRequest& request, const VkApplicationInfo& application) const {
        const auto devices =
            list_of<VkPhysicalDevice>("vkEnumeratePhysicalDevices", LOAD(vkEnumeratePhysicalDevices), m_instance.get());
        std::string names;
        std::vector<std::pair<Likeness, int>> ranks;
        for (VkPhysicalDevice device : devices) {
            VkPhysicalDeviceProperties properties;
            LOAD(vkGetPhysicalDeviceProperties)(device, &properties);
            names += format("{}{} is {}", names.empty() ? ": " : ", ", ranks.size(), properties.deviceName);
            ranks.emplace_back(request.configuration && request.listed.empty()
                                   ? likeness(device, *request.configuration, application)
                                   : Likeness::none,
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
    std::optional<ObjectFactory> m_factory;
};

} // namespace

std::unique_ptr<PipelineBuilder> open_device(const DeviceRequest& request, const Options& options) {
    return std::make_unique<WorkerDevice>(request, options);
}

} // namespace preheat::vulkan
