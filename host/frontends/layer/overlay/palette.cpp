#include "host/frontends/layer/overlay/palette.hpp"

#include "host/core/base/error.hpp"

#include <algorithm>
#include <cmath>

namespace preheat::layer::overlay {
namespace {

using Rgb = std::array<double, 3>;

// In sRGB, for each Colour.
constexpr std::array<std::array<uint8_t, 3>, all_colours.size()> srgb_colours{
    {{20, 20, 24}, {90, 90, 100}, {255, 150, 40}, {80, 170, 255}, {255, 255, 255}}};

// ITU-R BT.2408 puts the white of text and graphics at this luminance, which is a signal of 75% in HLG.
constexpr double white_nits = 203;
constexpr double white_in_hlg_scene = 0.265;
constexpr double scrgb_unit_nits = 80;
constexpr double pq_peak_nits = 10000;

enum class Numeric { unorm, srgb, half_float };
struct FormatLayout {
    VkFormat format;
    Numeric numeric;
    bool has_blue_first;     // In the lowest bits. Otherwise red is there.
    std::array<int, 4> bits; // From the lowest up. Alpha is last.
};
constexpr std::array<FormatLayout, 12> format_layouts{{
    {VK_FORMAT_B8G8R8A8_UNORM, Numeric::unorm, true, {8, 8, 8, 8}},
    {VK_FORMAT_B8G8R8A8_SRGB, Numeric::srgb, true, {8, 8, 8, 8}},
    {VK_FORMAT_R8G8B8A8_UNORM, Numeric::unorm, false, {8, 8, 8, 8}},
    {VK_FORMAT_R8G8B8A8_SRGB, Numeric::srgb, false, {8, 8, 8, 8}},
    {VK_FORMAT_A8B8G8R8_UNORM_PACK32, Numeric::unorm, false, {8, 8, 8, 8}},
    {VK_FORMAT_A8B8G8R8_SRGB_PACK32, Numeric::srgb, false, {8, 8, 8, 8}},
    {VK_FORMAT_A2R10G10B10_UNORM_PACK32, Numeric::unorm, true, {10, 10, 10, 2}},
    {VK_FORMAT_A2B10G10R10_UNORM_PACK32, Numeric::unorm, false, {10, 10, 10, 2}},
    {VK_FORMAT_R16G16B16A16_UNORM, Numeric::unorm, false, {16, 16, 16, 16}},
    {VK_FORMAT_R16G16B16A16_SFLOAT, Numeric::half_float, false, {16, 16, 16, 16}},
    {VK_FORMAT_R5G6B5_UNORM_PACK16, Numeric::unorm, true, {5, 6, 5, 0}},
    {VK_FORMAT_B5G6R5_UNORM_PACK16, Numeric::unorm, false, {5, 6, 5, 0}},
}};

template <class Function> Rgb map_channels(const Rgb& colour, Function function) {
    return {function(colour[0]), function(colour[1]), function(colour[2])};
}

double srgb_to_linear(double value) {
    return value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4);
}

Rgb bt709_to_bt2020(const Rgb& linear) {
    const auto [red, green, blue] = linear;
    return {0.6274 * red + 0.3293 * green + 0.0433 * blue, 0.0691 * red + 0.9195 * green + 0.0114 * blue,
            0.0164 * red + 0.0880 * green + 0.8956 * blue};
}

// For these two, white is 1. The constants are those of ITU-R BT.2100.
double linear_to_pq(double value) {
    const double power = std::pow(value * white_nits / pq_peak_nits, 0.1593017578125);
    return std::pow((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power), 78.84375);
}

double linear_to_hlg(double value) {
    const double scene = value * white_in_hlg_scene;
    return scene <= 1.0 / 12 ? std::sqrt(3 * scene) : 0.17883277 * std::log(12 * scene - 0.28466892) + 0.55991073;
}

// Returns the values that the image must hold.
Rgb encode(const Rgb& srgb, VkColorSpaceKHR colour_space) {
    const Rgb linear = map_channels(srgb, srgb_to_linear);
    switch (colour_space) {
    case VK_COLOR_SPACE_HDR10_ST2084_EXT:
        return map_channels(bt709_to_bt2020(linear), linear_to_pq);
    case VK_COLOR_SPACE_HDR10_HLG_EXT:
        return map_channels(bt709_to_bt2020(linear), linear_to_hlg);
    case VK_COLOR_SPACE_EXTENDED_SRGB_LINEAR_EXT:
        return map_channels(linear, [](double value) { return value * white_nits / scrgb_unit_nits; });
    case VK_COLOR_SPACE_BT2020_LINEAR_EXT:
        return bt709_to_bt2020(linear);
    case VK_COLOR_SPACE_BT709_LINEAR_EXT:
    case VK_COLOR_SPACE_DISPLAY_P3_LINEAR_EXT:
    case VK_COLOR_SPACE_ADOBERGB_LINEAR_EXT:
        return linear;
    default:
        return srgb;
    }
}

// No colour here is so dark that it would be subnormal.
uint64_t to_half_float(double value) {
    int exponent = 0;
    const double mantissa = std::frexp(value, &exponent);
    return static_cast<uint64_t>((exponent + 13) * 1024L + std::lround(mantissa * 2048));
}

Bytes pack_texel(const Rgb& colour, const FormatLayout& layout) {
    const std::array channels{colour[layout.has_blue_first ? 2 : 0], colour[1], colour[layout.has_blue_first ? 0 : 2],
                              1.0};
    uint64_t packed = 0;
    int shift = 0;
    for (size_t index = 0; index != channels.size(); ++index) {
        const auto unorm = std::lround(std::min(channels[index], 1.0) * ((1 << layout.bits[index]) - 1));
        packed |=
            (layout.numeric == Numeric::half_float ? to_half_float(channels[index]) : static_cast<uint64_t>(unorm))
            << shift;
        shift += layout.bits[index];
    }
    Bytes texel;
    for (int bit = 0; bit != shift; bit += 8) {
        texel.push_back(static_cast<char>(packed >> bit));
    }
    return texel;
}

} // namespace

Palette::Palette(VkFormat format, VkColorSpaceKHR colour_space) {
    const auto layout = std::ranges::find(format_layouts, format, &FormatLayout::format);
    if (layout == format_layouts.end()) {
        fail("the swapchain has the VkFormat {}", static_cast<int>(format));
    }
    for (size_t index = 0; index != m_entries.size(); ++index) {
        const auto [red, green, blue] = srgb_colours[index];
        const Rgb stored = encode({red / 255.0, green / 255.0, blue / 255.0}, colour_space);
        // A clear of an sRGB format encodes what it is given.
        const Rgb cleared = layout->numeric == Numeric::srgb ? map_channels(stored, srgb_to_linear) : stored;
        m_entries[index] = {
            {{static_cast<float>(cleared[0]), static_cast<float>(cleared[1]), static_cast<float>(cleared[2]), 1}},
            pack_texel(stored, *layout)};
    }
}

} // namespace preheat::layer::overlay
