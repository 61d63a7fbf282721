#include "host/tools/window/program/text.hpp"

#include <boost/nowide/utf/convert.hpp>

#define STBTT_STATIC
#define STB_TRUETYPE_IMPLEMENTATION
#include <stb/stb_truetype.h>

#include <algorithm>
#include <cmath>

namespace preheat::window {
namespace {

// It is empty on Windows.
constexpr unsigned char font_file[] =
#include "font.inc"
    ;

// Its letters need no shaping, and run from left to right.
class BuiltInFont {
public:
    BuiltInFont() : m_exists(sizeof font_file > 1 && stbtt_InitFont(&m_font, font_file, 0) != 0) {}

    [[nodiscard]] bool has_all(const std::u32string& text) const {
        const auto has = [this](char32_t letter) {
            const bool is_combining_mark = letter >= 0x300 && letter < 0x370;
            return !is_combining_mark && glyph_of(letter) != 0;
        };
        return m_exists && std::ranges::all_of(text, has);
    }

    [[nodiscard]] platform::TextImage draw(std::u32string text, int size_px, int max_width) const {
        platform::TextImage image{size_px, max_width};
        if (!m_exists) {
            return image;
        }
        const float scale = stbtt_ScaleForMappingEmToPixels(&m_font, static_cast<float>(size_px));
        cut_to_fit(text, scale, static_cast<float>(max_width));
        float pen = 0;
        for (const char32_t letter : text) {
            add_glyph(image, glyph_of(letter), scale, pen);
            pen += advance_of(letter, scale);
        }
        image.text_width = static_cast<int>(std::ceil(pen));
        return image;
    }

private:
    [[nodiscard]] int glyph_of(char32_t letter) const {
        return stbtt_FindGlyphIndex(&m_font, static_cast<int>(letter));
    }

    [[nodiscard]] float advance_of(char32_t letter, float scale) const {
        int advance = 0;
        stbtt_GetGlyphHMetrics(&m_font, glyph_of(letter), &advance, nullptr);
        return static_cast<float>(advance) * scale;
    }

    void cut_to_fit(std::u32string& text, float scale, float max_width) const {
        constexpr char32_t ellipsis = U'\u2026';
        size_t kept = 0; // So many letters leave room for the ellipsis.
        float width = 0;
        for (const char32_t letter : text) {
            width += advance_of(letter, scale);
            kept += width + advance_of(ellipsis, scale) <= max_width ? 1 : 0;
        }
        if (width > max_width) {
            text.resize(kept);
            text.push_back(ellipsis);
        }
    }

    void add_glyph(platform::TextImage& image, int glyph, float scale, float pen) const {
        int width = 0;
        int height = 0;
        int left = 0;
        int top = 0;
        unsigned char* coverage = stbtt_GetGlyphBitmapSubpixel(&m_font, scale, scale, pen - std::floor(pen), 0, glyph,
                                                               &width, &height, &left, &top);
        left += static_cast<int>(pen);
        top += image.baseline;
        for (int y = std::max(top, 0); coverage != nullptr && y < std::min(top + height, image.height); ++y) {
            for (int x = std::max(left, 0); x < std::min(left + width, image.width); ++x) {
                uint8_t& pixel = image.coverage[static_cast<size_t>(y) * image.width + x];
                pixel = std::max(pixel, coverage[(y - top) * width + (x - left)]);
            }
        }
        stbtt_FreeBitmap(coverage, nullptr);
    }

    stbtt_fontinfo m_font{};
    bool m_exists;
};

} // namespace

platform::TextImage draw_text(const std::string& text, int size_px, int max_width) {
    static const BuiltInFont font;
    const std::u32string letters = boost::nowide::utf::convert_string<char32_t>(text.data(), text.data() + text.size());
    if (!font.has_all(letters)) {
        if (auto image = platform::draw_system_text(text, size_px, max_width)) {
            return std::move(*image);
        }
    }
    return font.draw(letters, size_px, max_width);
}

} // namespace preheat::window
