// The layer's one export, and which functions it hands to the loader.
#include "host/core/platform/layer_files.hpp"
#include "host/core/platform/part_for_32_bits.hpp"
#include "host/core/platform/paths.hpp"
#include "host/core/platform/shared_library.hpp"
#include "host/frontends/layer/hooks/create_instance.hpp"
#include "host/frontends/layer/hooks/generated.hpp"
#include "host/frontends/layer/hooks/hooks.hpp"

#include <vulkan/vk_layer.h>

#include <algorithm>

namespace preheat::layer {
namespace {

// Returns the layer's hook for a device command, or null. Without a `device`, it returns every hook that some device
// may need.
PFN_vkVoidFunction device_hook(std::string_view wanted, const Device* device) {
    if (device == nullptr || device->pipeline_handles != nullptr) {
        PREHEAT_HOOK(vkCmdBindPipeline, bind_pipeline)
        PREHEAT_HOOK(vkSetDebugUtilsObjectNameEXT, name_object)
    }
    if (device == nullptr || device->draws != nullptr) {
        const auto hook = std::ranges::find(generated::hooks, wanted, &generated::Hook::name);
        if (const PFN_vkVoidFunction ours = hook != generated::hooks.end() ? hook->function : command_hook(wanted)) {
            return ours;
        }
    }
    const PFN_vkVoidFunction ours = object_hook(wanted);
    return ours != nullptr ? ours : frame_hook(wanted);
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_device_proc_addr(VkDevice handle, const char* name) {
    const std::string_view wanted = name;
    PREHEAT_HOOK(vkGetDeviceProcAddr, get_device_proc_addr)
    PREHEAT_HOOK(vkDestroyDevice, destroy_device)
    if (handle == VK_NULL_HANDLE) {
        return nullptr;
    }
    const Device& device = device_of(handle);
    const PFN_vkVoidFunction next = device.next.get_proc_addr(handle, name);
    const PFN_vkVoidFunction ours =
        next != nullptr && device.owned_device_state ? device_hook(wanted, &device) : nullptr;
    return ours != nullptr ? ours : next;
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_instance_proc_addr(VkInstance instance, const char* name) {
    const std::string_view wanted = name;
    PREHEAT_HOOK(vkGetInstanceProcAddr, get_instance_proc_addr)
    PREHEAT_HOOK(vkCreateInstance, create_instance)
    PREHEAT_HOOK(vkDestroyInstance, destroy_instance)
    PREHEAT_HOOK(vkCreateDevice, create_device)
    PREHEAT_HOOK(vkGetDeviceProcAddr, get_device_proc_addr)
    PREHEAT_HOOK(vkDestroyDevice, destroy_device)
    const PFN_vkVoidFunction next = instance != VK_NULL_HANDLE ? instances[instance].next(instance, name) : nullptr;
    const PFN_vkVoidFunction ours = next != nullptr ? device_hook(wanted, nullptr) : nullptr;
    return ours != nullptr ? ours : next;
}

// Returns null unless the game is meant to use the layer of another installation, and that can be loaded.
PFN_vkNegotiateLoaderLayerInterfaceVersion other_installs_entry() noexcept try {
    const auto file = platform::environment_variable(platform::layer_library_variable);
    if (!file) {
        return nullptr;
    }
    // The variable names that installation's 64-bit layer.
    const std::filesystem::path named = *file;
    static const auto* const library = new platform::SharedLibrary{
        platform::is_32_bit_process ? named.parent_path().parent_path() / platform::part_for_32_bits::layer : named};
    const auto entry = library->function("vkNegotiateLoaderLayerInterfaceVersion");
    const bool is_ours = platform::module_holding(reinterpret_cast<void*>(entry)) == platform::module_holding(&library);
    return is_ours ? nullptr : reinterpret_cast<PFN_vkNegotiateLoaderLayerInterfaceVersion>(entry);
} catch (const std::exception&) {
    return nullptr;
}

} // namespace
} // namespace preheat::layer

// NOLINTNEXTLINE(*-naming)
VKAPI_ATTR VkResult VKAPI_CALL vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface* pVersionStruct) {
    if (const auto negotiate = preheat::layer::other_installs_entry()) {
        return negotiate(pVersionStruct);
    }
    constexpr uint32_t version = 2;
    if (pVersionStruct->loaderLayerInterfaceVersion < version) {
        return VK_ERROR_INITIALIZATION_FAILED;
    }
    pVersionStruct->loaderLayerInterfaceVersion = version;
    pVersionStruct->pfnGetInstanceProcAddr = preheat::layer::get_instance_proc_addr;
    pVersionStruct->pfnGetDeviceProcAddr = preheat::layer::get_device_proc_addr;
    pVersionStruct->pfnGetPhysicalDeviceProcAddr = nullptr;
    return VK_SUCCESS;
}
