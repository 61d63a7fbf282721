// What the window looks like. It is drawn by the processor, so the driver compiles nothing for it.
#pragma once
#include "host/tools/window/messages.hpp"

#include <vector>

namespace preheat::window {

struct Size {
    int width = 0;
    int height = 0;

    bool operator==(const Size&) const = default;
};

// Row by row from the top. Each is 0xAARRGGBB, in sRGB.
using Pixels = std::vector<uint32_t>;

// At any other size, the picture is scaled and centred.
inline constexpr Size natural_size{560, 264};

Pixels picture_of(const Content& content, Size size, bool is_button_lit);
bool is_on_button(Size size, float x, float y);

} // namespace preheat::window
