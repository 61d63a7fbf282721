#include "command_buffer.hpp"

namespace demo {

CommandBuffer::CommandBuffer(const Gpu& gpu) : m_gpu(gpu) {
    const VkCommandPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                       .queueFamilyIndex = gpu.queue_family};
    m_pool = m_cleanup.make(gpu.device, vkCreateCommandPool, vkDestroyCommandPool, pool);
    const VkCommandBufferAllocateInfo info{
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = m_pool, .commandBufferCount = 1};
    check(vkAllocateCommandBuffers(gpu.device, &info, &m_handle), "making a command buffer");
    m_done = m_cleanup.make(gpu.device, vkCreateFence, vkDestroyFence,
                            VkFenceCreateInfo{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO});
}

void CommandBuffer::begin() {
    check(vkResetCommandPool(m_gpu.device, m_pool, 0), "recording a frame");
    const VkCommandBufferBeginInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                        .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    check(vkBeginCommandBuffer(m_handle, &info), "recording a frame");
}

void CommandBuffer::finish(VkSemaphore wait, VkSemaphore signal) {
    check(vkEndCommandBuffer(m_handle), "recording a frame");
    const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    const VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                            .waitSemaphoreCount = wait != VK_NULL_HANDLE ? 1U : 0U,
                            .pWaitSemaphores = &wait,
                            .pWaitDstStageMask = &stage,
                            .commandBufferCount = 1,
                            .pCommandBuffers = &m_handle,
                            .signalSemaphoreCount = signal != VK_NULL_HANDLE ? 1U : 0U,
                            .pSignalSemaphores = &signal};
    check(vkQueueSubmit(m_gpu.queue, 1, &info, m_done), "drawing a frame");
    check(vkWaitForFences(m_gpu.device, 1, &m_done, VK_TRUE, UINT64_MAX), "drawing a frame");
    check(vkResetFences(m_gpu.device, 1, &m_done), "drawing a frame");
}

} // namespace demo
