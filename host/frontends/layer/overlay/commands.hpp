#pragma once
#include "host/vulkan/create_info/handles.hpp"
#include "host/vulkan/device/results.hpp"

#include <vulkan/vk_layer.h>

namespace preheat::layer::overlay {

// What the overlay needs of a device, besides the commands.
struct DeviceFacts {
    PFN_vkGetDeviceProcAddr get_proc_addr = nullptr; // Of the next layer.
    PFN_vkSetDeviceLoaderData set_loader_data = nullptr;
    VkDevice device = VK_NULL_HANDLE;
    VkPhysicalDeviceMemoryProperties memory{};
};

#define PREHEAT_COMMAND(name) PFN_##name name = reinterpret_cast<PFN_##name>(get_proc_addr(device, #name));
#define PREHEAT_OBJECT(Name) PREHEAT_COMMAND(vkCreate##Name) PREHEAT_COMMAND(vkDestroy##Name)

// The next layer's commands. They are not in vulkan::DispatchTable, so that only a game that shows the overlay pays for
// fetching them.
struct Commands : DeviceFacts {
    PREHEAT_OBJECT(Buffer)
    PREHEAT_OBJECT(CommandPool)
    PREHEAT_OBJECT(Fence)
    PREHEAT_OBJECT(Framebuffer)
    PREHEAT_OBJECT(ImageView)
    PREHEAT_OBJECT(RenderPass)
    PREHEAT_OBJECT(Semaphore)
    PREHEAT_COMMAND(vkAllocateCommandBuffers)
    PREHEAT_COMMAND(vkAllocateMemory)
    PREHEAT_COMMAND(vkBeginCommandBuffer)
    PREHEAT_COMMAND(vkBindBufferMemory)
    PREHEAT_COMMAND(vkCmdBeginRenderPass)
    PREHEAT_COMMAND(vkCmdClearAttachments)
    PREHEAT_COMMAND(vkCmdCopyBufferToImage)
    PREHEAT_COMMAND(vkCmdEndRenderPass)
    PREHEAT_COMMAND(vkCmdPipelineBarrier)
    PREHEAT_COMMAND(vkDeviceWaitIdle)
    PREHEAT_COMMAND(vkEndCommandBuffer)
    PREHEAT_COMMAND(vkFreeMemory)
    PREHEAT_COMMAND(vkGetBufferMemoryRequirements)
    PREHEAT_COMMAND(vkGetFenceStatus)
    PREHEAT_COMMAND(vkGetSwapchainImagesKHR)
    PREHEAT_COMMAND(vkMapMemory)
    PREHEAT_COMMAND(vkQueueSubmit)
    PREHEAT_COMMAND(vkResetFences)
    PREHEAT_COMMAND(vkWaitForFences)

    // Creates an object that is destroyed with the result. Throws an Error that names `call` if that fails.
    template <class Info, class Handle, class Destroy>
    vulkan::SharedHandle create(const char* call,
                                VkResult(VKAPI_PTR* function)(VkDevice, const Info*, const VkAllocationCallbacks*,
                                                              Handle*),
                                Destroy destroy, const Info& info) const {
        Handle handle = VK_NULL_HANDLE;
        vulkan::check(function(device, &info, nullptr, &handle), call);
        return vulkan::share_handle(handle,
                                    [destroy, owner = device](Handle ended) { destroy(owner, ended, nullptr); });
    }
};

#undef PREHEAT_OBJECT
#undef PREHEAT_COMMAND

#define PREHEAT_CREATE(vk, Name, info) (vk).create("vkCreate" #Name, (vk).vkCreate##Name, (vk).vkDestroy##Name, info)

} // namespace preheat::layer::overlay
