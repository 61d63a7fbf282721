#pragma once
#include "host/frontends/layer/overlay/content.hpp"

#include <vulkan/vulkan_core.h>

#include <array>

namespace preheat::layer::overlay {

// In the order in which they are painted.
enum class Colour { background, grid, wait, skipped, text };
inline constexpr std::array all_colours{Colour::background, Colour::grid, Colour::wait, Colour::skipped, Colour::text};

// Opaque rectangles, in the pixels of a swapchain's image.
struct Picture {
    VkRect2D panel{}; // It holds all the others, and is empty if the image is too small for it.
    std::array<std::vector<VkRect2D>, all_colours.size()> rectangles;

    [[nodiscard]] const std::vector<VkRect2D>& of(Colour colour) const {
        return rectangles[static_cast<size_t>(colour)];
    }
};

// Lays `content` out in the corner that the player sees at the top right, of an image with this extent and transform.
Picture lay_out(const Content& content, VkExtent2D extent, VkSurfaceTransformFlagBitsKHR transform);

} // namespace preheat::layer::overlay
