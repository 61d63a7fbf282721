// Hooks for the commands that tell DrawSkipper what a draw is recorded into, and what becomes of its render targets.
#include "host/frontends/layer/hooks/hooks.hpp"
#include "host/vulkan/pipelines/pipeline_kind.hpp"

#include <algorithm>

namespace preheat::layer {
namespace {

using frame::Rule;

CommandBufferState* watched(const Device& device, VkCommandBuffer handle) {
    return device.draws != nullptr ? device.draws->watched(handle) : nullptr;
}

template <auto next, class Handle>
VKAPI_ATTR void VKAPI_CALL destroy_target(VkDevice handle, Handle object, const VkAllocationCallbacks* allocator) {
    const Device& device = device_of(handle);
    tell_targets_of_end(device, object);
    (device.next.*next)(handle, object, allocator);
}

VKAPI_ATTR VkResult VKAPI_CALL get_swapchain_images(VkDevice handle, VkSwapchainKHR swapchain, uint32_t* count,
                                                    VkImage* images) {
    const Device& device = device_of(handle);
    const VkResult result = device.next.vkGetSwapchainImagesKHR(handle, swapchain, count, images);
    if (result >= VK_SUCCESS) {
        tell_draws(device,
                   [&](DrawSkipper& draws) { draws.targets().got_images(swapchain, vulkan::span_of(images, *count)); });
    }
    return result;
}

// If DrawSkipper fails to track a command buffer, no bind in it is delayed.
VKAPI_ATTR VkResult VKAPI_CALL allocate(VkDevice handle, const VkCommandBufferAllocateInfo* info,
                                        VkCommandBuffer* buffers) {
    const Device& device = device_of(handle);
    const VkResult result = device.next.vkAllocateCommandBuffers(handle, info, buffers);
    if (result == VK_SUCCESS) {
        tell_draws(device, [&](DrawSkipper& draws) { draws.allocated(*info, buffers); });
    }
    return result;
}

VKAPI_ATTR void VKAPI_CALL free_buffers(VkDevice handle, VkCommandPool pool, uint32_t count,
                                        const VkCommandBuffer* buffers) {
    const Device& device = device_of(handle);
    for (VkCommandBuffer buffer : vulkan::span_of(buffers, count)) {
        tell_draws(device, [&](DrawSkipper& draws) { draws.freed(buffer); });
    }
    device.next.vkFreeCommandBuffers(handle, pool, count, buffers);
}

VKAPI_ATTR void VKAPI_CALL destroy_pool(VkDevice handle, VkCommandPool pool, const VkAllocationCallbacks* allocator) {
    const Device& device = device_of(handle);
    tell_draws(device, [&](DrawSkipper& draws) { draws.pool_destroyed(pool); });
    device.next.vkDestroyCommandPool(handle, pool, allocator);
}

VKAPI_ATTR VkResult VKAPI_CALL begin(VkCommandBuffer handle, const VkCommandBufferBeginInfo* info) {
    const Device& device = device_of(handle);
    if (device.draws != nullptr) {
        device.draws->begin(handle, *info);
    }
    return device.next.vkBeginCommandBuffer(handle, info);
}

// This also returns the error of a build that failed after its creation call had returned.
VKAPI_ATTR VkResult VKAPI_CALL end(VkCommandBuffer handle) {
    const Device& device = device_of(handle);
    CommandBufferState* commands = device.draws != nullptr ? device.draws->find(handle) : nullptr;
    const VkResult failure = commands != nullptr ? device.draws->end(*commands) : VK_SUCCESS;
    const VkResult result = device.next.vkEndCommandBuffer(handle);
    return result == VK_SUCCESS ? failure : result;
}

template <auto next, class Info, class... Argument>
VKAPI_ATTR void VKAPI_CALL begin_pass(VkCommandBuffer handle, const Info* info, Argument... arguments) {
    const Device& device = device_of(handle);
    if (device.draws != nullptr) {
        device.owned_device_state->session().note_render_pass();
    }
    if (CommandBufferState* commands = watched(device, handle)) {
        device.draws->begin_pass(*commands, *info);
    }
    (device.next.*next)(handle, info, arguments...);
}

template <auto next, class... Argument>
VKAPI_ATTR void VKAPI_CALL next_subpass(VkCommandBuffer handle, Argument... arguments) {
    const Device& device = device_of(handle);
    if (CommandBufferState* commands = watched(device, handle)) {
        device.draws->next_subpass(*commands);
    }
    (device.next.*next)(handle, arguments...);
}

template <auto next, int change, class... Argument>
VKAPI_ATTR void VKAPI_CALL count_queries(VkCommandBuffer handle, Argument... arguments) {
    const Device& device = device_of(handle);
    if (CommandBufferState* commands = watched(device, handle)) {
        commands->queries += change;
    }
    (device.next.*next)(handle, arguments...);
}

// Binding a graphics stage, even to no shader, unbinds the graphics pipeline. So a delayed bind of one is dropped.
VKAPI_ATTR void VKAPI_CALL bind_shaders(VkCommandBuffer handle, uint32_t count, const VkShaderStageFlagBits* stages,
                                        const VkShaderEXT* shaders) {
    const Device& device = device_of(handle);
    const auto is_graphics = [](VkShaderStageFlagBits stage) {
        const vulkan::PipelineTraits* kind = vulkan::find_pipeline_kind(stage);
        return kind != nullptr && kind->kind == vulkan::PipelineKind::graphics;
    };
    if (CommandBufferState* commands = watched(device, handle);
        commands != nullptr && std::ranges::any_of(vulkan::span_of(stages, count), is_graphics)) {
        device.draws->delay_bind(*commands, nullptr);
    }
    device.next.vkCmdBindShadersEXT(handle, count, stages, shaders);
}

// Transform feedback needs the pipeline bound before it begins, and allows no bind until it ends. So none of its draws
// is ever late, and a command buffer cannot fail between its begin and its end.
template <class... Argument>
VKAPI_ATTR void VKAPI_CALL begin_transform_feedback(VkCommandBuffer handle, Argument... arguments) {
    const Device& device = device_of(handle);
    if (device.draws == nullptr || device.draws->bind_delayed(handle, Rule::measured)) {
        device.next.vkCmdBeginTransformFeedbackEXT(handle, arguments...);
    }
}

template <class... Argument>
VKAPI_ATTR void VKAPI_CALL end_transform_feedback(VkCommandBuffer handle, Argument... arguments) {
    const Device& device = device_of(handle);
    if (device.draws == nullptr || !device.draws->has_failed(handle)) {
        device.next.vkCmdEndTransformFeedbackEXT(handle, arguments...);
    }
}

template <auto next, class Destination, class... Argument>
VKAPI_ATTR void VKAPI_CALL copy(VkCommandBuffer handle, VkImage source, VkImageLayout layout, Destination destination,
                                Argument... arguments) {
    const Device& device = device_of(handle);
    if (device.draws != nullptr) {
        if constexpr (std::is_same_v<Destination, VkImage>) {
            device.draws->copied(handle, source, destination);
        } else {
            device.draws->copied(handle, source, VK_NULL_HANDLE);
        }
    }
    (device.next.*next)(handle, source, layout, destination, arguments...);
}

template <auto next, class Info> VKAPI_ATTR void VKAPI_CALL copy_2(VkCommandBuffer handle, const Info* info) {
    const Device& device = device_of(handle);
    if (device.draws != nullptr) {
        if constexpr (requires { info->dstImage; }) {
            device.draws->copied(handle, info->srcImage, info->dstImage);
        } else {
            device.draws->copied(handle, info->srcImage, VK_NULL_HANDLE);
        }
    }
    (device.next.*next)(handle, info);
}

} // namespace

VKAPI_ATTR void VKAPI_CALL bind_pipeline(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipeline pipeline) {
    const Device& device = device_of(handle);
    if (device.pipeline_handles != nullptr) {
        device.owned_device_state->session().creation_pattern().note_bind(pipeline);
        if (CommandBufferState* commands = watched(device, handle);
            commands != nullptr && point == VK_PIPELINE_BIND_POINT_GRAPHICS) {
            device.draws->delay_bind(*commands, nullptr);
        }
        if (WrappedPipeline* wrapped = device.pipeline_handles->find(pipeline)) {
            VkPipeline drivers = wrapped->to_bind();
            // Only a device with a DrawSkipper leaves pipelines to a pool.
            if (drivers == VK_NULL_HANDLE) {
                return device.draws->bind_first(handle, point, device.pipeline_handles->share(pipeline));
            }
            pipeline = drivers;
        }
    }
    device.next.vkCmdBindPipeline(handle, point, pipeline);
}

#define HOOK_TARGET(Name)                                                                                              \
    PREHEAT_HOOK(vkCreate##Name, create_target<&DispatchTable::vkCreate##Name>)                                        \
    PREHEAT_HOOK(vkDestroy##Name, destroy_target<&DispatchTable::vkDestroy##Name>)
#define HOOK(name, hook, ...) PREHEAT_HOOK(name, hook<&DispatchTable::name __VA_OPT__(, ) __VA_ARGS__>)
#define HOOK_BOTH(name, ...) HOOK(name, __VA_ARGS__) HOOK(name##KHR, __VA_ARGS__)
#define HOOK_COPY(name) HOOK(name, copy) HOOK_BOTH(name##2, copy_2)

PFN_vkVoidFunction command_hook(std::string_view wanted) {
    HOOK_TARGET(Image)
    HOOK_TARGET(ImageView)
    HOOK_TARGET(Framebuffer)
    PREHEAT_HOOK(vkGetSwapchainImagesKHR, get_swapchain_images)
    PREHEAT_HOOK(vkAllocateCommandBuffers, allocate)
    PREHEAT_HOOK(vkFreeCommandBuffers, free_buffers)
    PREHEAT_HOOK(vkDestroyCommandPool, destroy_pool)
    PREHEAT_HOOK(vkBeginCommandBuffer, begin)
    PREHEAT_HOOK(vkEndCommandBuffer, end)
    HOOK(vkCmdBeginRenderPass, begin_pass)
    HOOK_BOTH(vkCmdBeginRenderPass2, begin_pass)
    HOOK_BOTH(vkCmdBeginRendering, begin_pass)
    HOOK(vkCmdNextSubpass, next_subpass)
    HOOK_BOTH(vkCmdNextSubpass2, next_subpass)
    HOOK(vkCmdBeginQuery, count_queries, 1)
    HOOK(vkCmdBeginQueryIndexedEXT, count_queries, 1)
    HOOK(vkCmdEndQuery, count_queries, -1)
    HOOK(vkCmdEndQueryIndexedEXT, count_queries, -1)
    PREHEAT_HOOK(vkCmdBindShadersEXT, bind_shaders)
    PREHEAT_HOOK(vkCmdBeginTransformFeedbackEXT, begin_transform_feedback)
    PREHEAT_HOOK(vkCmdEndTransformFeedbackEXT, end_transform_feedback)
    HOOK_COPY(vkCmdCopyImageToBuffer)
    HOOK_COPY(vkCmdCopyImage)
    HOOK_COPY(vkCmdBlitImage)
    HOOK_COPY(vkCmdResolveImage)
    return nullptr;
}

} // namespace preheat::layer
