#pragma once
#include "host/core/base/log.hpp"
#include "host/frontends/layer/overlay/submitter.hpp"

#include <deque>
#include <map>
#include <mutex>
#include <optional>

namespace preheat::layer::overlay {

// Draws the overlay into what one device presents. It notes the game's queues and swapchains from the start, because it
// may be turned on at any time, but creates no Vulkan object until it has something to draw. [any thread]
class Overlay {
public:
    struct Gpu {
        VkPhysicalDevice handle;
        std::vector<VkQueueFamilyProperties> queue_families;
        PFN_vkGetPhysicalDeviceSurfaceCapabilitiesKHR get_surface_capabilities;
    };

    // `log` outlives this object.
    Overlay(const DeviceFacts& device, Gpu gpu, const Log& log);
    // Call it inside vkDestroyDevice, when no other thread uses a queue.
    ~Overlay();

    void note_queue(VkQueue queue, uint32_t family);
    // Returns the usage to add to a swapchain's images, without which no renderer could write them. It is 0 for nearly
    // all games.
    [[nodiscard]] VkImageUsageFlags missing_usage(const VkSwapchainCreateInfoKHR& info) const;
    void created(VkSwapchainKHR swapchain, const VkSwapchainCreateInfoKHR& info);
    // Call it before the swapchain is destroyed.
    void destroyed(VkSwapchainKHR swapchain);

    // Draws `content` into each image that it can, and presents through `next`.
    [[nodiscard]] VkResult present(PFN_vkQueuePresentKHR next, VkQueue queue, const VkPresentInfoKHR& games_info,
                                   const Content& content) noexcept;

private:
    struct Swapchain {
        SwapchainFacts facts;
        std::map<uint32_t, Submitter> submitters; // By queue family.
        bool has_failed = false;
    };

    // Returns the semaphore that takes the place of those in `info`, or null if nothing was submitted.
    VkSemaphore draw(VkQueue queue, const VkPresentInfoKHR& info, const Content& content) noexcept;
    void restore_semaphores(VkQueue queue, VkSemaphore drawn, const VkPresentInfoKHR& games_info) const;

    const DeviceFacts m_device;
    const Gpu m_gpu;
    const Log& m_log;

    std::mutex m_mutex;
    std::optional<Commands> m_vk;
    std::map<VkQueue, uint32_t> m_queue_families;
    std::map<uint64_t, Swapchain> m_swapchains;
    std::deque<vulkan::SharedHandle> m_retired_semaphores;
};

} // namespace preheat::layer::overlay
