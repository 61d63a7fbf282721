#pragma once
#include "host/frontends/layer/overlay/commands.hpp"
#include "host/frontends/layer/overlay/palette.hpp"

namespace preheat::layer::overlay {

// What stays known of a VkSwapchainCreateInfoKHR.
struct SwapchainFacts {
    VkSwapchainCreateFlagsKHR flags;
    VkFormat format;
    VkColorSpaceKHR colour_space;
    VkExtent2D extent;
    VkImageUsageFlags usage;
    VkSurfaceTransformFlagBitsKHR transform;
    VkPresentModeKHR present_mode;
};

// Records the commands that put a picture into a swapchain's image. It uses no shader and no pipeline, so showing the
// overlay compiles nothing, and no layer can record it. [one thread at a time]
class Renderer {
public:
    // How its commands use the image.
    struct Access {
        VkImageLayout layout;
        VkPipelineStageFlags stage;
        VkAccessFlags mask;
    };
    using Objects = std::vector<vulkan::SharedHandle>;

    virtual ~Renderer() = default;

    [[nodiscard]] virtual Access access() const = 0;
    // Returns the objects that must live for as long as these commands may run.
    [[nodiscard]] virtual Objects record(VkCommandBuffer commands, VkImage image, const Picture& picture) = 0;
};

// Returns the renderer for a queue with these abilities, or throws an Error that says why there is none. `vk` outlives
// it.
std::unique_ptr<Renderer> create_renderer(const Commands& vk, const SwapchainFacts& swapchain, VkQueueFlags queue);

} // namespace preheat::layer::overlay
