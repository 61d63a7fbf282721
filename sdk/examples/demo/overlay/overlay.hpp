#pragma once
#include "graph.hpp"
#include "menu.hpp"
#include "painter.hpp"

#include <preheat/frame.h>

namespace demo {

// What the window shows over the picture: the counter, the frame times and the menu.
class Overlay {
public:
    // With no `game` and `device` there are only the frame times, and Preheat is never called.
    Overlay(const Gpu& gpu, VkFormat target_format, preheat_game* game, const preheat_device* device);

    void draw(VkCommandBuffer commands, const Image& target, bool menu_open);

private:
    // Gives its lower edge.
    float show_figures(bool menu_open);
    void show_menu(float top);

    const preheat_device* m_device;
    std::optional<Menu> m_menu;
    FrameGraph m_graph;
    Painter m_painter;
};

} // namespace demo
