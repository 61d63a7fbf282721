#include "host/frontends/layer/hooks/create_device.hpp"

#include "host/core/platform/this_process.hpp"
#include "host/frontends/layer/hooks/create_instance.hpp"
#include "host/frontends/layer/hooks/generated.hpp"
#include "host/frontends/layer/process_exit.hpp"
#include "host/vulkan/device/enable_features.hpp"

#include <utility>

namespace preheat::layer {
namespace {

std::unique_ptr<overlay::Overlay> overlay_for(const Device& device, VkInstance instance, VkPhysicalDevice gpu,
                                              const VkDeviceCreateInfo& info) {
    const auto* loader = loader_info<VkLayerDeviceCreateInfo>(info.pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO,
                                                              VK_LOADER_DATA_CALLBACK);
    if (loader == nullptr || device.next.vkQueuePresentKHR == nullptr) {
        return nullptr;
    }
#define FETCHED(name) reinterpret_cast<PFN_##name>(fetched_function(instance, #name))
    overlay::DeviceFacts facts{device.next.get_proc_addr, loader->u.pfnSetDeviceLoaderData, device.next.device};
    FETCHED(vkGetPhysicalDeviceMemoryProperties)(gpu, &facts.memory);
    const auto get_families = FETCHED(vkGetPhysicalDeviceQueueFamilyProperties);
    uint32_t count = 0;
    get_families(gpu, &count, nullptr);
    overlay::Overlay::Gpu physical{gpu, std::vector<VkQueueFamilyProperties>(count),
                                   FETCHED(vkGetPhysicalDeviceSurfaceCapabilitiesKHR)};
#undef FETCHED
    get_families(gpu, &count, physical.queue_families.data());
    return std::make_unique<overlay::Overlay>(facts, std::move(physical),
                                              device.owned_device_state->session().observers().log);
}

// Prepares one call of vkCreateDevice. If anything fails here, the game runs as it would without the layer.
class DeviceSetup {
public:
    DeviceSetup(const Instance& instance, VkPhysicalDevice gpu, const VkDeviceCreateInfo& info, bool has_allocator)
        : m_instance(instance.handle), m_request(info), m_has_allocator(has_allocator || instance.has_allocator) {
        try {
            m_setup = ProcessExit::has_closed() ? nullptr : setup_of_this_process();
            if (!m_setup) {
                return;
            }
            m_gpu.emplace(fetched_function, instance.handle, instance.application, gpu, instance.extensions);
            if (m_gpu->has_version_1_1() ||
                instance.extensions.contains(VK_KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2_EXTENSION_NAME)) {
                add_features(m_setup->vulkan_options().libraries && !m_has_allocator);
            }
        } catch (const std::exception&) {
            add_nothing();
        }
    }

    [[nodiscard]] bool adds() const { return m_adds; }
    [[nodiscard]] const VkDeviceCreateInfo& info() const { return adds() ? m_editor->info() : m_request; }
    void add_nothing() { m_adds = m_adds_libraries = false; }

    void attach_state(Device& device) {
        try {
            if (!m_gpu) {
                return;
            }
            const DeviceState::DeviceInfo host{device.next.get_proc_addr, device.next.device, m_has_allocator,
                                               m_adds_libraries};
            std::unique_ptr<DeviceState> device_state;
            platform::without_signals(
                [&] { device_state = std::make_unique<DeviceState>(std::move(m_setup), *m_gpu, info(), host); });
            ProcessExit::all().add(*device_state, m_instance);
            device.pipeline_handles = device_state->pipeline_handles();
            device.draws = device_state->draws();
            device.owned_device_state = std::move(device_state);
        } catch (const std::exception&) {
            // Without a DeviceState, the layer passes every call on.
        }
    }

private:
    // Enables what the layer needs to ask the driver whether a pipeline is in a cache, and to link from libraries.
    void add_features(bool wants_libraries) {
        vulkan::DeviceInfoEditor& editor = m_editor.emplace(m_request);
        vulkan::FeatureSet enabled;
        vulkan::add_enabled(enabled, m_request);
        const vulkan::FeatureSet supported = m_gpu->supported();
        const char* control = "pipelineCreationCacheControl";
        m_adds = !enabled.contains(control) && supported.contains(control) && editor.add_feature(control);
        if (m_adds && !supported.contains("VK_VERSION_1_3")) {
            editor.add_extension(VK_EXT_PIPELINE_CREATION_CACHE_CONTROL_EXTENSION_NAME);
        }
        m_adds_libraries = wants_libraries && vulkan::leaves_libraries_to_layer(enabled) && m_gpu->can_split_any() &&
                           editor.add_feature("graphicsPipelineLibrary");
        if (m_adds_libraries) {
            m_adds = true;
            editor.add_extension(VK_KHR_PIPELINE_LIBRARY_EXTENSION_NAME);
            editor.add_extension(VK_EXT_GRAPHICS_PIPELINE_LIBRARY_EXTENSION_NAME);
        }
    }

    VkInstance m_instance;
    const VkDeviceCreateInfo& m_request;
    const bool m_has_allocator;
    std::unique_ptr<runtime::Setup> m_setup;
    std::optional<vulkan::PhysicalDevice> m_gpu;
    std::optional<vulkan::DeviceInfoEditor> m_editor;
    bool m_adds = false;
    bool m_adds_libraries = false;
};

} // namespace

DeviceState* Device::device_state() const {
    return ProcessExit::has_closed() ? nullptr : owned_device_state.get();
}

PrecreatedObjects* Device::precreated() const {
    return owned_device_state && !ProcessExit::is_forked_child() ? owned_device_state->precreated() : nullptr;
}

VKAPI_ATTR VkResult VKAPI_CALL create_device(VkPhysicalDevice gpu, const VkDeviceCreateInfo* info,
                                             const VkAllocationCallbacks* allocator, VkDevice* handle) try {
    const Instance& instance = instances[gpu];
    auto& links = links_of<VkLayerDeviceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    const VkLayerDeviceLink link = *std::exchange(links, links->pNext);
    const auto create =
        reinterpret_cast<PFN_vkCreateDevice>(link.pfnNextGetInstanceProcAddr(instance.handle, "vkCreateDevice"));
    DeviceSetup device_setup{instance, gpu, *info, allocator != nullptr};
    // The loader has left a pointer of its own there, which a failure may overwrite.
    VkDevice loaders = *handle;
    VkResult result = create(gpu, &device_setup.info(), allocator, handle);
    if (result != VK_SUCCESS && device_setup.adds()) {
        device_setup.add_nothing();
        links = link.pNext;
        *handle = loaders;
        result = create(gpu, info, allocator, handle);
    }
    if (result == VK_SUCCESS) {
        auto device = std::make_unique<Device>(Device{{link.pfnNextGetDeviceProcAddr, *handle}});
        for (const generated::Hook& hook : generated::hooks) {
            device->next_of_generated.push_back(link.pfnNextGetDeviceProcAddr(*handle, hook.name));
        }
        device_setup.attach_state(*device);
        if (DeviceState* device_state = device->device_state()) {
            device_state->guarded([&] { device->overlay = overlay_for(*device, instance.handle, gpu, *info); });
        }
        devices.add(*handle, std::move(device));
    }
    return result;
} catch (const std::bad_alloc&) {
    return VK_ERROR_OUT_OF_HOST_MEMORY;
}

VKAPI_ATTR void VKAPI_CALL destroy_device(VkDevice handle, const VkAllocationCallbacks* allocator) {
    if (handle == VK_NULL_HANDLE) {
        return;
    }
    const auto device = devices.remove(handle);
    if (ProcessExit::is_forked_child()) {
        [[maybe_unused]] const overlay::Overlay* abandoned = device->overlay.release();
    }
    device->overlay.reset();
    if (device->owned_device_state && !ProcessExit::is_forked_child()) {
        device->owned_device_state->leave_device();
    }
    if (DeviceState* device_state = device->device_state();
        device_state == nullptr || !ProcessExit::all().remove(*device_state)) {
        [[maybe_unused]] const DeviceState* abandoned = device->owned_device_state.release();
    }
    device->owned_device_state.reset();
    device->next.vkDestroyDevice(handle, allocator);
}

} // namespace preheat::layer
