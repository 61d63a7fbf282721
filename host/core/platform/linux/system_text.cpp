// Pango is loaded when it is first needed, so that Preheat builds and starts without it.
#include "host/core/platform/system_text.hpp"

#include "host/core/base/format.hpp"

#include <dlfcn.h>

#include <memory>

namespace preheat::platform {
namespace {

constexpr int cairo_format_a8 = 2;
constexpr int pango_ellipsize_end = 3;
constexpr int pango_units_per_pixel = 1024;

struct PangoRectangle {
    int x;
    int y;
    int width;
    int height;
};

// It brings Pango, Cairo and GObject. It is never closed, because GObject's types cannot be unregistered.
void* pango_cairo() {
    static void* const library = dlopen("libpangocairo-1.0.so.0", RTLD_NOW | RTLD_LOCAL);
    return library;
}

// Each argument must have the type that the function declares. All of these functions are in Pango 1.22.
template <class Result = void, class... Argument> Result call(const char* name, Argument... arguments) {
    return reinterpret_cast<Result (*)(Argument...)>(dlsym(pango_cairo(), name))(arguments...);
}

std::shared_ptr<void> owned(void* object, const char* destroy) {
    return {object, [destroy](void* done) { call(destroy, done); }};
}

} // namespace

std::optional<TextImage> draw_system_text(const std::string& text, int size_px, int max_width) {
    if (pango_cairo() == nullptr) {
        return std::nullopt;
    }
    TextImage image{size_px, max_width};
    const auto surface = owned(call<void*>("cairo_image_surface_create_for_data", image.coverage.data(),
                                           cairo_format_a8, image.width, image.height, image.width),
                               "cairo_surface_destroy");
    const auto cairo = owned(call<void*>("cairo_create", surface.get()), "cairo_destroy");
    const auto layout = owned(call<void*>("pango_cairo_create_layout", cairo.get()), "g_object_unref");
    const std::string font_name = format("Sans Semi-Bold {}px", size_px);
    const auto font =
        owned(call<void*>("pango_font_description_from_string", font_name.c_str()), "pango_font_description_free");

    call("pango_layout_set_font_description", layout.get(), font.get());
    call("pango_layout_set_width", layout.get(), max_width * pango_units_per_pixel);
    call("pango_layout_set_ellipsize", layout.get(), pango_ellipsize_end);
    call("pango_layout_set_text", layout.get(), text.c_str(), -1);

    // Text that runs from right to left lies at the layout's right edge.
    PangoRectangle line{};
    call("pango_layout_get_pixel_extents", layout.get(), static_cast<PangoRectangle*>(nullptr), &line);
    const int baseline = call<int>("pango_layout_get_baseline", layout.get()) / pango_units_per_pixel;
    call("cairo_move_to", cairo.get(), static_cast<double>(-line.x), static_cast<double>(image.baseline - baseline));
    call("pango_cairo_show_layout", cairo.get(), layout.get());
    call("cairo_surface_finish", surface.get());
    image.text_width = line.width;
    return image;
}

} // namespace preheat::platform
