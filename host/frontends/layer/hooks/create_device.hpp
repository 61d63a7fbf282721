// The game's devices, as they are created and destroyed.
#pragma once
#include "host/frontends/layer/device_state.hpp"
#include "host/frontends/layer/dispatch_map.hpp"
#include "host/frontends/layer/overlay/overlay.hpp"
#include "host/vulkan/device/dispatch_table.hpp"

namespace preheat::layer {

struct Device {
    vulkan::DispatchTable next;                        // The commands of the next layer, or of the driver.
    std::vector<PFN_vkVoidFunction> next_of_generated; // The same for each of generated::hooks.
    std::unique_ptr<DeviceState> owned_device_state;
    // These point into the DeviceState, or are null. They stay in use while the process exits, since the game still has
    // the layer's handles.
    PipelineHandles* pipeline_handles = nullptr;
    DrawSkipper* draws = nullptr;
    // It is null without a DeviceState, and for a device that cannot present.
    std::unique_ptr<overlay::Overlay> overlay;
    PFN_vkVoidFunction next_get_queue = next.get_proc_addr(next.device, "vkGetDeviceQueue");
    PFN_vkVoidFunction next_get_queue_2 = next.get_proc_addr(next.device, "vkGetDeviceQueue2");

    // Returns null if Preheat is off or has failed, in a forked copy of the process, and once the process is exiting.
    [[nodiscard]] DeviceState* device_state() const;
    // Returns the DeviceState's, also while the process exits. It may be null.
    [[nodiscard]] PrecreatedObjects* precreated() const;

    // These call PipelineHandles::unwrap. A number is left alone unless it is a pipeline's handle.
    [[nodiscard]] bool unwrap(VkPipeline& handle) const {
        return pipeline_handles == nullptr || pipeline_handles->unwrap(handle);
    }
    template <class ObjectType> [[nodiscard]] bool unwrap(ObjectType type, uint64_t& number) const {
        auto handle = vulkan::to_handle<VkPipeline>(number);
        // Both enums of object types have one value for it.
        const bool has_one = static_cast<int>(type) != VK_OBJECT_TYPE_PIPELINE || unwrap(handle);
        number = vulkan::to_number(handle);
        return has_one;
    }
};

inline DispatchMap<Device> devices;

// `handle` is a device, or one of its queues or command buffers.
inline Device& device_of(void* handle) {
    return devices[handle];
}

VKAPI_ATTR VkResult VKAPI_CALL create_device(VkPhysicalDevice gpu, const VkDeviceCreateInfo* info,
                                             const VkAllocationCallbacks* allocator, VkDevice* handle);
VKAPI_ATTR void VKAPI_CALL destroy_device(VkDevice handle, const VkAllocationCallbacks* allocator);

} // namespace preheat::layer
