#pragma once
#include "host/core/base/bytes.hpp"
#include "host/frontends/layer/overlay/picture.hpp"

namespace preheat::layer::overlay {

// The overlay's colours, as a swapchain of one format and colour space needs them.
class Palette {
public:
    // Throws an Error for a format that it does not know.
    Palette(VkFormat format, VkColorSpaceKHR colour_space);

    [[nodiscard]] VkClearColorValue clear_value(Colour colour) const { return entry(colour).clear_value; }
    // Returns the bytes of one texel.
    [[nodiscard]] ByteView texel(Colour colour) const { return entry(colour).texel; }

private:
    struct Entry {
        VkClearColorValue clear_value{};
        Bytes texel;
    };

    [[nodiscard]] const Entry& entry(Colour colour) const { return m_entries[static_cast<size_t>(colour)]; }

    std::array<Entry, all_colours.size()> m_entries;
};

} // namespace preheat::layer::overlay
