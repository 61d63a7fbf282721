#include "host/frontends/layer/overlay/picture.hpp"

#include <stb/stb_easy_font.h>

#include <algorithm>

namespace preheat::layer::overlay {
namespace {

// These lengths are in the font's pixels.
constexpr int margin = 4;
constexpr int padding = 4;
constexpr int line_height = 11;
constexpr int line_gap = 3;
constexpr int graph_height = 34;
// A wait of a whole frame at 60 frames a second reaches the grid line.
constexpr uint64_t us_per_pixel = 1000;
constexpr int grid_line = 17;
constexpr uint64_t shortest_drawn_wait_us = 100;
constexpr int skipped_height = 2;
constexpr size_t max_characters = 40;
// Each such part of the image's height enlarges the overlay once more.
constexpr int height_per_scale = 360;

struct Box {
    Colour colour;
    int x, y, width, height;
};

struct Panel {
    int width = 0;
    int height = 0;
    std::vector<Box> boxes;
};

// The font has printable ASCII only, and gives each stroke as the four corners of a rectangle.
void add_line(Panel& panel, std::string text) {
    struct Corner {
        float x, y, z;
        uint32_t colour;
    };
    using Stroke = std::array<Corner, 4>;
    constexpr size_t max_strokes_per_character = 16;
    text.resize(std::min(text.size(), max_characters));
    std::ranges::replace_if(
        text, [](char character) { return character < ' ' || character > '~'; }, '?');
    std::vector<Stroke> strokes(text.size() * max_strokes_per_character);
    const int count = stb_easy_font_print(0, 0, text.data(), nullptr, strokes.data(),
                                          static_cast<int>(strokes.size() * sizeof(Stroke)));
    strokes.resize(static_cast<size_t>(count));
    for (const auto& [top_left, top_right, bottom_right, bottom_left] : strokes) {
        panel.boxes.push_back({Colour::text, padding + static_cast<int>(top_left.x),
                               panel.height + static_cast<int>(top_left.y), static_cast<int>(top_right.x - top_left.x),
                               static_cast<int>(bottom_left.y - top_left.y)});
    }
    panel.width = std::max(panel.width, stb_easy_font_width(text.data()) + 2 * padding);
    panel.height += line_height;
}

void add_graph(Panel& panel, const std::vector<FrameWait>& frames) {
    const auto width = static_cast<int>(frames.size());
    const int base = panel.height + graph_height;
    panel.boxes.push_back({Colour::grid, padding, base - grid_line, width, 1});
    panel.boxes.push_back({Colour::grid, padding, base, width, 1});
    int x = padding;
    for (const FrameWait& frame : frames) {
        if (frame.waited_us >= shortest_drawn_wait_us) {
            const auto height = static_cast<int>(std::min<uint64_t>(frame.waited_us / us_per_pixel + 1, graph_height));
            panel.boxes.push_back({Colour::wait, x, base - height, 1, height});
        }
        if (frame.has_skipped_draws) {
            panel.boxes.push_back({Colour::skipped, x, base + 1, 1, skipped_height});
        }
        ++x;
    }
    panel.width = std::max(panel.width, width + 2 * padding);
    panel.height = base + 1 + skipped_height + line_gap;
}

Panel panel_of(const Content& content) {
    Panel panel{.height = padding};
    for (const std::string& line : content.lines) {
        add_line(panel, line);
    }
    if (!content.graph.empty()) {
        add_graph(panel, content.graph);
    }
    panel.boxes.push_back({Colour::background, 0, 0, panel.width, panel.height});
    return panel;
}

// A game that names a transform has mirrored its picture first, and then turned it clockwise.
struct Orientation {
    bool is_mirrored = false;
    int quarter_turns = 0;
};

Orientation orientation_of(VkSurfaceTransformFlagBitsKHR transform) {
    // The bits from IDENTITY to HORIZONTAL_MIRROR_ROTATE_270 count the turns, and then do so again with the mirror.
    for (int bit = 0; bit != 8; ++bit) {
        if (static_cast<int>(transform) == VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR << bit) {
            return {bit >= 4, bit % 4};
        }
    }
    return {};
}

// `width` and `height` are those of the upright picture.
VkRect2D transformed(Box box, int width, int height, Orientation orientation) {
    if (orientation.is_mirrored) {
        box.x = width - box.x - box.width;
    }
    for (int turn = 0; turn != orientation.quarter_turns; ++turn) {
        box = {box.colour, height - box.y - box.height, box.x, box.height, box.width};
        std::swap(width, height);
    }
    return {{box.x, box.y}, {static_cast<uint32_t>(box.width), static_cast<uint32_t>(box.height)}};
}

} // namespace

Picture lay_out(const Content& content, VkExtent2D extent, VkSurfaceTransformFlagBitsKHR transform) {
    const Orientation orientation = orientation_of(transform);
    const bool is_on_its_side = orientation.quarter_turns % 2 != 0;
    const auto width = static_cast<int>(is_on_its_side ? extent.height : extent.width);
    const auto height = static_cast<int>(is_on_its_side ? extent.width : extent.height);
    const Panel panel = panel_of(content);
    const int scale = std::min(
        {std::max(height / height_per_scale, 2), width / (panel.width + margin), height / (panel.height + margin)});
    Picture picture;
    if (scale == 0) {
        return picture;
    }
    const int left = width - (panel.width + margin) * scale;
    for (const Box& box : panel.boxes) {
        const Box placed{box.colour, left + box.x * scale, (margin + box.y) * scale, box.width * scale,
                         box.height * scale};
        picture.rectangles[static_cast<size_t>(box.colour)].push_back(transformed(placed, width, height, orientation));
    }
    picture.panel = picture.of(Colour::background).front();
    return picture;
}

} // namespace preheat::layer::overlay
