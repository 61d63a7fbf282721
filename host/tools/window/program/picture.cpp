#include "host/tools/window/program/picture.hpp"

#include "host/core/base/format.hpp"
#include "host/tools/window/program/text.hpp"

#include <algorithm>
#include <cmath>

namespace preheat::window {
namespace {

using Colour = uint32_t;

constexpr Colour background = 0xFF171A21;
constexpr Colour bar_track = 0xFF2E3440;
constexpr Colour bright_text = 0xFFF2F4F8;
constexpr Colour plain_text = 0xFFC9CFDA;
constexpr Colour dim_text = 0xFF8D96A7;
constexpr Colour accent = 0xFFFF9040;
constexpr Colour lit_accent = 0xFFFFB070;

struct Box {
    float left;
    float top;
    float right;
    float bottom;
};

// These are in pixels of the natural size.
constexpr float left_edge = 32;
constexpr float right_edge = natural_size.width - left_edge;
constexpr Box bar{left_edge, 138, right_edge, 148};
constexpr Box button{right_edge - 140, 188, right_edge, 234};

// Where the picture lies in a window of some size.
struct Placement {
    explicit Placement(Size size)
        : scale(std::min(static_cast<float>(size.width) / natural_size.width,
                         static_cast<float>(size.height) / natural_size.height)) {
        // A picture that is scaled to fill a screen needs a wider margin.
        if (static_cast<float>(size.height) > scale * natural_size.height * 1.1F) {
            scale *= 0.85F;
        }
        left = (static_cast<float>(size.width) - scale * natural_size.width) / 2;
        top = (static_cast<float>(size.height) - scale * natural_size.height) / 2;
    }

    [[nodiscard]] float x(float natural) const { return std::round(left + natural * scale); }
    [[nodiscard]] float y(float natural) const { return std::round(top + natural * scale); }
    [[nodiscard]] Box of(const Box& box) const { return {x(box.left), y(box.top), x(box.right), y(box.bottom)}; }

    float scale;
    float left = 0;
    float top = 0;
};

enum class Align { left, centre, right };

struct Label {
    float left;
    float right;
    float baseline;
    float font_size;
    Colour colour;
    Align align = Align::left;
};

class Canvas {
public:
    explicit Canvas(Size size)
        : m_size(size), m_placement(size), m_pixels(static_cast<size_t>(size.width) * size.height, background) {}

    void fill_rounded(const Box& natural, float natural_radius, Colour colour) {
        const Box box = m_placement.of(natural);
        const float radius = std::min(natural_radius * m_placement.scale, (box.bottom - box.top) / 2);
        for (auto y = static_cast<int>(box.top); y < static_cast<int>(box.bottom); ++y) {
            for (auto x = static_cast<int>(box.left); x < static_cast<int>(box.right); ++x) {
                const float centre_x = static_cast<float>(x) + 0.5F;
                const float centre_y = static_cast<float>(y) + 0.5F;
                const float past_x = std::max({box.left + radius - centre_x, centre_x - box.right + radius, 0.0F});
                const float past_y = std::max({box.top + radius - centre_y, centre_y - box.bottom + radius, 0.0F});
                const float coverage = std::clamp(radius + 0.5F - std::hypot(past_x, past_y), 0.0F, 1.0F);
                blend(x, y, colour, static_cast<uint32_t>(coverage * 255));
            }
        }
    }

    void write(const std::string& text, const Label& label) {
        auto left = static_cast<int>(m_placement.x(label.left));
        const int room = static_cast<int>(m_placement.x(label.right)) - left;
        const auto size_px = static_cast<int>(std::lround(label.font_size * m_placement.scale));
        if (text.empty() || room <= 0 || size_px == 0) {
            return;
        }
        const platform::TextImage image = draw_text(text, size_px, room);
        if (label.align == Align::centre) {
            left += (room - image.text_width) / 2;
        } else if (label.align == Align::right) {
            left += room - image.text_width;
        }
        const int top = static_cast<int>(m_placement.y(label.baseline)) - image.baseline;
        for (int y = 0; y != image.height; ++y) {
            for (int x = 0; x != image.width; ++x) {
                blend(left + x, top + y, label.colour, image.coverage[static_cast<size_t>(y) * image.width + x]);
            }
        }
    }

    Pixels take() { return std::move(m_pixels); }

private:
    // `coverage` is from 0 to 255.
    void blend(int x, int y, Colour colour, uint32_t coverage) {
        if (coverage == 0 || x < 0 || y < 0 || x >= m_size.width || y >= m_size.height) {
            return;
        }
        uint32_t& pixel = m_pixels[static_cast<size_t>(y) * m_size.width + x];
        uint32_t mixed = 0;
        for (const int shift : {0, 8, 16, 24}) {
            mixed |= ((colour >> shift & 255) * coverage + (pixel >> shift & 255) * (255 - coverage)) / 255 << shift;
        }
        pixel = mixed;
    }

    Size m_size;
    Placement m_placement;
    Pixels m_pixels;
};

} // namespace

Pixels picture_of(const Content& content, Size size, bool is_button_lit) {
    constexpr float percent_left = right_edge - 60;
    Canvas canvas{size};
    canvas.write("Preheat", {left_edge, right_edge, 42, 14, accent});
    canvas.write(content.game, {left_edge, right_edge, 77, 28, bright_text});

    canvas.write(content.activity, {left_edge, percent_left, 126, 16, plain_text});
    canvas.fill_rounded(bar, 5, bar_track);
    if (content.percent) {
        canvas.write(format("{}%", *content.percent), {percent_left, right_edge, 126, 16, bright_text, Align::right});
        // At 0% it is a dot.
        const float shortest = bar.left + (bar.bottom - bar.top);
        const float share = static_cast<float>(std::min(*content.percent, 100U)) / 100;
        canvas.fill_rounded({bar.left, bar.top, std::lerp(shortest, bar.right, share), bar.bottom}, 5, accent);
    }

    canvas.write(content.time_left, {left_edge, button.left - 12, 206, 16, plain_text});
    canvas.write("Any key or gamepad button starts the game.", {left_edge, button.left - 12, 228, 13, dim_text});
    canvas.fill_rounded(button, 8, is_button_lit ? lit_accent : accent);
    canvas.write("Play now", {button.left, button.right, 217, 17, background, Align::centre});
    return canvas.take();
}

bool is_on_button(Size size, float x, float y) {
    const Box box = Placement{size}.of(button);
    return x >= box.left && x < box.right && y >= box.top && y < box.bottom;
}

} // namespace preheat::window
