#pragma once
#include "assets.hpp"
#include "binder.hpp"
#include "command_buffer.hpp"
#include "garden.hpp"

namespace demo {

// Records a frame's passes: the bake (once), shadows, the scene and post-processing.
class Renderer {
public:
    Renderer(const Gpu& gpu, Binder& binder, VkExtent2D size);

    // A photo must lack nothing, so every pass counts as read back.
    enum class Reading { none, picture, photo };

    // Returns when the GPU has finished. picture() is then a transfer source, and pixels() holds it if it is read.
    void render(const View& view, Reading reading);

    [[nodiscard]] const Image& picture() const { return m_assets.picture; }
    [[nodiscard]] std::span<const std::byte> pixels() const { return m_assets.pixels.bytes; }
    [[nodiscard]] uint32_t shadow_size() const { return m_assets.shadows.size.width; }
    [[nodiscard]] uint64_t draws_skipped() const { return m_draws_skipped; }

private:
    void bake_texture();
    void draw_shadows(const View& view);
    void draw_scene(const View& view);
    void draw_picture();
    void copy_pixels();

    void begin_pass(const Image* colour, const Image* depth);
    const Layout* use(Fixed fixed);
    void draw(const Layout* layout, const Object& object);
    void draw_sculpture(const View& view, uint32_t place);
    void draw_screen(Fixed fixed);

    Binder& m_binder;
    Assets m_assets;
    CommandBuffer m_commands;
    bool m_baked = false;
    Target m_target = Target::made_once; // Of the pass under way.
    uint64_t m_draws_skipped = 0;
};

} // namespace demo
