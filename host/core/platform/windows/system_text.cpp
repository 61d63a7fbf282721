#include "host/core/platform/system_text.hpp"

#include "host/core/platform/windows/system.hpp"

#include <algorithm>
#include <memory>

namespace preheat::platform {

// GDI draws white on black, so any of a pixel's colours is its coverage.
std::optional<TextImage> draw_system_text(const std::string& text, int size_px, int max_width) {
    using Object = std::unique_ptr<void, decltype(&DeleteObject)>;
    TextImage image{size_px, max_width};
    // With a negative height, the first row is the top one.
    const BITMAPINFO info{.bmiHeader = {.biSize = sizeof(BITMAPINFOHEADER),
                                        .biWidth = image.width,
                                        .biHeight = -image.height,
                                        .biPlanes = 1,
                                        .biBitCount = 32,
                                        .biCompression = BI_RGB}};
    void* pixels = nullptr;
    const Object bitmap{CreateDIBSection(nullptr, &info, DIB_RGB_COLORS, &pixels, nullptr, 0), DeleteObject};
    const Object font{CreateFontW(-size_px, 0, 0, 0, FW_SEMIBOLD, FALSE, FALSE, FALSE, DEFAULT_CHARSET,
                                  OUT_DEFAULT_PRECIS, CLIP_DEFAULT_PRECIS, ANTIALIASED_QUALITY, FF_SWISS, L"Segoe UI"),
                      DeleteObject};
    // It is deleted first, which frees the other two for their deletion.
    const std::unique_ptr<HDC__, decltype(&DeleteDC)> context{CreateCompatibleDC(nullptr), DeleteDC};
    if (!bitmap || !font || !context) {
        return std::nullopt;
    }
    SelectObject(context.get(), bitmap.get());
    SelectObject(context.get(), font.get());
    SetTextColor(context.get(), RGB(255, 255, 255));
    SetBkMode(context.get(), TRANSPARENT);
    TEXTMETRICW metrics{};
    GetTextMetricsW(context.get(), &metrics);

    const std::wstring wide = widen(text);
    constexpr UINT style = DT_SINGLELINE | DT_NOPREFIX | DT_END_ELLIPSIS;
    RECT area{0, image.baseline - metrics.tmAscent, max_width, image.height};
    DrawTextW(context.get(), wide.c_str(), -1, &area, style);
    DrawTextW(context.get(), wide.c_str(), -1, &area, style | DT_CALCRECT);
    GdiFlush();
    image.text_width = std::min<int>(area.right, max_width);
    const auto* first = static_cast<const RGBQUAD*>(pixels);
    std::transform(first, first + image.coverage.size(), image.coverage.begin(),
                   [](const RGBQUAD& pixel) { return pixel.rgbGreen; });
    return image;
}

} // namespace preheat::platform
