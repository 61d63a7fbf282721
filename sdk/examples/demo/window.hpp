#pragma once
#include "gpu.hpp"

#include <memory>

namespace demo {

// A window of the desktop's.
class Window {
public:
    virtual ~Window() = default;

    [[nodiscard]] virtual std::vector<const char*> instance_extensions() const = 0;
    virtual VkSurfaceKHR create_surface(VkInstance instance) = 0;
    [[nodiscard]] virtual VkExtent2D size() const = 0;
    // Handles its events. False once the player has closed it or pressed Escape.
    virtual bool stays_open() = 0;
};

// Throws if there is no display, or if the game was built without GLFW.
std::unique_ptr<Window> open_window(VkExtent2D size);

} // namespace demo
