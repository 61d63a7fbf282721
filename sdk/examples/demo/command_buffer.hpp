#pragma once
#include "gpu.hpp"

namespace demo {

// One command buffer, recorded anew for each use.
class CommandBuffer {
public:
    explicit CommandBuffer(const Gpu& gpu);

    void begin();
    // Submits it and waits for the GPU. Either semaphore may be null.
    void finish(VkSemaphore wait = VK_NULL_HANDLE, VkSemaphore signal = VK_NULL_HANDLE);

    operator VkCommandBuffer() const { return m_handle; }

private:
    const Gpu& m_gpu;
    Cleanup m_cleanup;
    VkCommandPool m_pool = VK_NULL_HANDLE;
    VkCommandBuffer m_handle = VK_NULL_HANDLE;
    VkFence m_done = VK_NULL_HANDLE;
};

} // namespace demo
