#include "renderer.hpp"

#include <cstring>

namespace demo {
namespace {

constexpr VkImageLayout as_colour = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL;
constexpr VkImageLayout as_depth = VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL;
constexpr VkImageLayout as_texture = VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;

bool is_opaque(uint32_t material) {
    return look_of_material(material).blend == Blend::opaque;
}

} // namespace

Renderer::Renderer(const Gpu& gpu, Binder& binder, VkExtent2D size)
    : m_binder(binder), m_assets(gpu, size), m_commands(gpu) {}

void Renderer::render(const View& view, Reading reading) {
    std::memcpy(m_assets.frame_uniforms.bytes.data(), &view.uniforms, sizeof view.uniforms);
    m_binder.forget_materials_before(view.first_material);

    m_commands.begin();
    if (!m_baked) {
        bake_texture();
        m_target = Target::new_in_this_frame;
    } else {
        m_target = reading == Reading::photo ? Target::read_back : Target::redrawn;
    }
    const VkDeviceSize offset = 0;
    vkCmdBindVertexBuffers(m_commands, 0, 1, &m_assets.vertices.handle, &offset);
    vkCmdBindIndexBuffer(m_commands, m_assets.indices.handle, 0, VK_INDEX_TYPE_UINT32);
    draw_shadows(view);
    draw_scene(view);
    if (reading != Reading::none) {
        m_target = Target::read_back;
    }
    draw_picture();
    if (reading != Reading::none) {
        copy_pixels();
    }
    m_commands.finish();
}

void Renderer::bake_texture() {
    const Image& baked = m_assets.baked;
    transition(m_commands, baked, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
    if (use(bake) == nullptr) {
        throw std::runtime_error("bake.comp could not be built, and every frame needs its texture.");
    }
    vkCmdDispatch(m_commands, baked.size.width / 8, baked.size.height / 8, 1);
    transition(m_commands, baked, VK_IMAGE_LAYOUT_GENERAL, as_texture);
    m_baked = true;
}

void Renderer::draw_shadows(const View& view) {
    begin_pass(nullptr, &m_assets.shadows);
    const Layout* layout = use(shadow);
    for (const Object& object : view.scenery) {
        if (object.constants.finish != Finish::ground) {
            draw(layout, object);
        }
    }
    for (uint32_t place = 0; place < view.sculptures.size(); ++place) {
        if (is_opaque(view.first_material + place)) {
            draw(layout, view.sculptures[place]);
        }
    }
    vkCmdEndRendering(m_commands);
    transition(m_commands, m_assets.shadows, as_depth, as_texture);
}

void Renderer::draw_scene(const View& view) {
    begin_pass(&m_assets.scene, &m_assets.depth);
    const auto count = static_cast<uint32_t>(view.sculptures.size());
    for (uint32_t place = 0; place < count; ++place) {
        if (is_opaque(view.first_material + place)) {
            draw_sculpture(view, place);
        }
    }
    const Layout* layout = use(scenery);
    for (const Object& object : view.scenery) {
        draw(layout, object);
    }
    draw_screen(sky);
    for (uint32_t place = count; place-- > 0;) {
        if (!is_opaque(view.first_material + place)) {
            draw_sculpture(view, place);
        }
    }
    vkCmdEndRendering(m_commands);
    transition(m_commands, m_assets.scene, as_colour, as_texture);
}

void Renderer::draw_picture() {
    begin_pass(&m_assets.picture, nullptr);
    draw_screen(post);
    vkCmdEndRendering(m_commands);
    transition(m_commands, m_assets.picture, as_colour, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
}

void Renderer::copy_pixels() {
    const Image& picture = m_assets.picture;
    const VkBufferImageCopy whole{.imageSubresource = {picture.aspect, 0, 0, 1},
                                  .imageExtent = {picture.size.width, picture.size.height, 1}};
    vkCmdCopyImageToBuffer(m_commands, picture.handle, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, m_assets.pixels.handle, 1,
                           &whole);
    const VkMemoryBarrier to_host{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_TRANSFER_WRITE_BIT,
                                  VK_ACCESS_HOST_READ_BIT};
    vkCmdPipelineBarrier(m_commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &to_host, 0,
                         nullptr, 0, nullptr);
}

// Every target is cleared, so a draw that is left out leaves no undefined pixels.
void Renderer::begin_pass(const Image* colour, const Image* depth) {
    VkRect2D area{};
    const auto attach = [&](const Image* image, VkImageLayout layout, VkClearValue clear) {
        VkRenderingAttachmentInfo attachment{.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                             .imageLayout = layout,
                                             .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                             .clearValue = clear};
        if (image != nullptr) {
            transition(m_commands, *image, VK_IMAGE_LAYOUT_UNDEFINED, layout);
            attachment.imageView = image->view;
            area.extent = image->size;
        }
        return attachment;
    };
    const VkRenderingAttachmentInfo colour_target = attach(colour, as_colour, {.color = {{0, 0, 0, 1}}});
    const VkRenderingAttachmentInfo depth_target = attach(depth, as_depth, {.depthStencil = {1, 0}});
    const VkRenderingInfo info{.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                               .renderArea = area,
                               .layerCount = 1,
                               .colorAttachmentCount = colour != nullptr ? 1U : 0U,
                               .pColorAttachments = &colour_target,
                               .pDepthAttachment = depth != nullptr ? &depth_target : nullptr};
    vkCmdBeginRendering(m_commands, &info);
    const VkViewport viewport{0, 0, static_cast<float>(area.extent.width), static_cast<float>(area.extent.height),
                              0, 1};
    vkCmdSetViewport(m_commands, 0, 1, &viewport);
    vkCmdSetScissor(m_commands, 0, 1, &area);
}

// Sets are bound anew with each pipeline's own layout: Preheat's layouts promise no compatibility with each other.
const Layout* Renderer::use(Fixed fixed) {
    const Layout* layout = m_binder.bind(m_commands, fixed, m_target);
    if (layout != nullptr) {
        m_assets.bind_sets(m_commands, fixed_pipelines[fixed].look, *layout);
    }
    return layout;
}

void Renderer::draw(const Layout* layout, const Object& object) {
    if (layout == nullptr) {
        ++m_draws_skipped;
        return;
    }
    vkCmdPushConstants(m_commands, layout->handle, layout->push_stages, 0, sizeof object.constants, &object.constants);
    const Mesh& mesh = m_assets.meshes[static_cast<size_t>(object.shape)];
    vkCmdDrawIndexed(m_commands, mesh.index_count, 1, mesh.first_index, 0, 0);
}

void Renderer::draw_sculpture(const View& view, uint32_t place) {
    const uint32_t material = view.first_material + place;
    const Layout* layout = m_binder.bind_material(m_commands, material, m_target);
    if (layout != nullptr) {
        m_assets.bind_sets(m_commands, look_of_material(material), *layout);
    }
    draw(layout, view.sculptures[place]);
}

void Renderer::draw_screen(Fixed fixed) {
    if (use(fixed) != nullptr) {
        vkCmdDraw(m_commands, 3, 1, 0, 0);
    } else {
        ++m_draws_skipped;
    }
}

} // namespace demo
