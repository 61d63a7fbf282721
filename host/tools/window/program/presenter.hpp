#pragma once
#include "host/tools/window/program/picture.hpp"

#include <vulkan/vulkan_core.h>

#include <functional>

struct GLFWwindow;

namespace preheat::window {

// Copies pictures to a window. It uses Vulkan because that is the one way of drawing that every player's system has,
// and creates no pipeline. Its objects last until the process ends. Every failure is thrown as an Error.
class Presenter {
public:
    explicit Presenter(GLFWwindow* window);

    // `draw` is given the size of the swapchain. Returns false if the window has changed meanwhile, and was not drawn.
    bool present(Size window_size, const std::function<Pixels(Size)>& draw);

private:
    void choose_physical_device(VkInstance instance);
    void create_device();
    // Returns false if the window has no area.
    bool create_swapchain(Size window_size);
    void create_buffer();
    void copy_buffer_to(VkImage image);

    VkSurfaceKHR m_surface = VK_NULL_HANDLE;
    VkPhysicalDevice m_physical_device = VK_NULL_HANDLE;
    uint32_t m_queue_family = 0;
    VkSurfaceFormatKHR m_format{};
    VkDevice m_device = VK_NULL_HANDLE;
    VkQueue m_queue = VK_NULL_HANDLE;
    VkCommandBuffer m_commands = VK_NULL_HANDLE;
    VkFence m_acquired = VK_NULL_HANDLE;

    Size m_window_size; // For which the rest was made. It is 0 if the swapchain is out of date.
    VkExtent2D m_extent{};
    VkSwapchainKHR m_swapchain = VK_NULL_HANDLE;
    std::vector<VkImage> m_images;
    VkBuffer m_buffer = VK_NULL_HANDLE;
    VkDeviceMemory m_memory = VK_NULL_HANDLE;
    void* m_mapped = nullptr;
};

} // namespace preheat::window
