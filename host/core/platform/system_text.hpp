#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace preheat::platform {

// One line of text, which starts at the left edge.
struct TextImage {
    // Makes an empty one, with room for the tallest scripts at that size. Each row starts at a multiple of four bytes.
    TextImage(int size_px, int max_width)
        : width((max_width + 3) / 4 * 4), height(size_px * 2), baseline(size_px * 7 / 5),
          coverage(static_cast<size_t>(width) * height) {}

    int width;
    int height;
    int baseline; // From the top.
    int text_width = 0;
    std::vector<uint8_t> coverage; // Row by row from the top. 255 is inside a letter.
};

// Draws valid UTF-8 in any script, with the system's fonts, shaping and direction of writing. A text that is too wide
// ends in an ellipsis. Returns nothing on a Linux without Pango. [one thread]
std::optional<TextImage> draw_system_text(const std::string& text, int size_px, int max_width);

} // namespace preheat::platform
