#pragma once
#include "storage.hpp"

#include <preheat/device.h>

#include <memory>

namespace demo {

// Draws over the picture in `target`, which is a colour attachment.
using DrawOverlay = std::function<void(VkCommandBuffer commands, const Image& target)>;

// A window of the desktop's.
class Window {
public:
    virtual ~Window() = default;

    [[nodiscard]] virtual std::vector<const char*> instance_extensions() const = 0;
    virtual VkSurfaceKHR create_surface(VkInstance instance) = 0;
    [[nodiscard]] virtual VkExtent2D size() const = 0;
    // Handles its events. False once the player has closed it, or pressed Escape outside the menu.
    virtual bool stays_open() = 0;
    // Shows the work before play in its title, and handles its events. False once the player has pressed a key or
    // closed it.
    virtual bool keeps_waiting(uint64_t done, uint64_t total) = 0;
    virtual void end_waiting() = 0;
    [[nodiscard]] virtual bool shows_menu() const = 0;
    // The counter, the graph and the menu on Insert. `game` and `device` may both be null. All outlive the result.
    virtual DrawOverlay make_overlay(const Gpu& gpu, VkFormat target_format, preheat_game* game,
                                     const preheat_device* device) = 0;
};

// Throws if there is no display, or if the game was built without GLFW and Dear ImGui.
std::unique_ptr<Window> open_window(VkExtent2D size);

} // namespace demo
