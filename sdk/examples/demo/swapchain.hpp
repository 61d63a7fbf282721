#pragma once
#include "command_buffer.hpp"
#include "storage.hpp"
#include "window.hpp"

namespace demo {

// Shows finished pictures in a window, scaled to fit. So a frame is the same whatever the window's size, and has
// nothing of the overlay in it.
class Swapchain {
public:
    // `game` and `device` are for the overlay, and may both be null.
    Swapchain(const Gpu& gpu, Window& window, preheat_game* game, const preheat_device* device);

    void show(const Image& picture);

private:
    void choose_format();
    void recreate();
    void copy(const Image& picture, const Image& target);

    const Gpu& m_gpu;
    Window& m_window;
    CommandBuffer m_commands;
    Cleanup m_surface_cleanup;
    Cleanup m_swapchain_cleanup;
    VkSurfaceKHR m_surface = VK_NULL_HANDLE;
    VkSurfaceFormatKHR m_format{};
    DrawOverlay m_draw_overlay;
    VkSwapchainKHR m_swapchain = VK_NULL_HANDLE;
    VkExtent2D m_size{};
    bool m_stale = true;
    std::vector<Image> m_images;
    VkSemaphore m_acquired = VK_NULL_HANDLE;
    std::vector<VkSemaphore> m_copied; // One for each image: only acquiring it again proves that its wait is over.
};

} // namespace demo
