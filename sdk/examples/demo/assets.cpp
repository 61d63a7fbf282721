#include "assets.hpp"

#include "garden.hpp"
#include "pipeline_state.hpp"

#include <algorithm>
#include <bit>

namespace demo {
namespace {

constexpr std::array<glm::vec4, 8> pigments{{{0.02F, 0.07F, 0.45F, 1},
                                             {0.01F, 0.35F, 0.38F, 1},
                                             {0.55F, 0.03F, 0.03F, 1},
                                             {0.85F, 0.3F, 0.02F, 1},
                                             {0.02F, 0.25F, 0.08F, 1},
                                             {0.03F, 0.25F, 0.65F, 1},
                                             {0.25F, 0.03F, 0.35F, 1},
                                             {0.7F, 0.08F, 0.2F, 1}}};

} // namespace

Assets::Assets(const Gpu& gpu, VkExtent2D size) : m_device(gpu.device), m_storage(gpu) {
    // A small picture gets coarse meshes and shadows, which keeps it quick without a GPU.
    const Meshes shapes = make_meshes(std::clamp(size.width / 320, 1U, 3U));
    const uint32_t shadow_size = std::clamp(std::bit_ceil(size.width), 512U, 4096U);
    meshes = shapes.by_shape;
    vertices = m_storage.buffer(std::as_bytes(std::span{shapes.vertices}), VK_BUFFER_USAGE_VERTEX_BUFFER_BIT);
    indices = m_storage.buffer(std::as_bytes(std::span{shapes.indices}), VK_BUFFER_USAGE_INDEX_BUFFER_BIT);
    frame_uniforms = m_storage.buffer(sizeof(FrameUniforms), VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT);
    colours = m_storage.buffer(std::as_bytes(std::span{pigments}), VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT);
    pixels = m_storage.buffer(size_t{4} * size.width * size.height, VK_BUFFER_USAGE_TRANSFER_DST_BIT);

    constexpr VkImageUsageFlags sampled = VK_IMAGE_USAGE_SAMPLED_BIT;
    constexpr VkImageUsageFlags colour_target = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT;
    constexpr VkImageUsageFlags depth_target = VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;
    baked = m_storage.image({256, 256}, VK_FORMAT_R8G8B8A8_UNORM, VK_IMAGE_USAGE_STORAGE_BIT | sampled);
    shadows = m_storage.image({shadow_size, shadow_size}, shadow_format, depth_target | sampled);
    depth = m_storage.image(size, depth_format, depth_target);
    scene = m_storage.image(size, scene_format, colour_target | sampled);
    picture = m_storage.image(size, picture_format, colour_target | VK_IMAGE_USAGE_TRANSFER_SRC_BIT);

    constexpr VkImageLayout read_only = VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;
    m_images = {{{m_storage.sampler(VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE, true), shadows.view, read_only},
                 {m_storage.sampler(VK_SAMPLER_ADDRESS_MODE_REPEAT, false), baked.view, read_only},
                 {},
                 {m_storage.sampler(VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE, false), scene.view, read_only},
                 {VK_NULL_HANDLE, baked.view, VK_IMAGE_LAYOUT_GENERAL}}};

    constexpr uint32_t max_sets = 2 * (fixed_pipelines.size() + material_looks.size());
    constexpr std::array<VkDescriptorPoolSize, 4> sizes{{{VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, max_sets},
                                                         {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC, max_sets},
                                                         {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, max_sets},
                                                         {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, 1}}};
    const VkDescriptorPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                          .maxSets = max_sets,
                                          .poolSizeCount = sizes.size(),
                                          .pPoolSizes = sizes.data()};
    m_pool = m_cleanup.make(m_device, vkCreateDescriptorPool, vkDestroyDescriptorPool, pool);
}

void Assets::bind_sets(VkCommandBuffer commands, const Look& look, const Layout& layout) {
    const bool compute = look.pass == Pass::bake;
    std::array<VkDescriptorSet, 2> sets{};
    uint32_t count = 0;
    if (!compute) {
        sets[count++] = set_for(layout.sets[0], 0, layout.frame_type);
    }
    if (look.resources != 0) {
        sets[count] = set_for(layout.sets[count], look.resources, layout.frame_type);
        ++count;
    }
    const bool dynamic = !compute && layout.frame_type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC;
    const uint32_t offset = 0;
    vkCmdBindDescriptorSets(commands, compute ? VK_PIPELINE_BIND_POINT_COMPUTE : VK_PIPELINE_BIND_POINT_GRAPHICS,
                            layout.handle, 0, count, sets.data(), dynamic ? 1 : 0, &offset);
}

VkDescriptorSet Assets::set_for(VkDescriptorSetLayout set_layout, Resources resources, VkDescriptorType frame_type) {
    VkDescriptorSet& set = m_sets[set_layout];
    if (set != VK_NULL_HANDLE) {
        return set;
    }
    const VkDescriptorSetAllocateInfo info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, m_pool, 1,
                                           &set_layout};
    check(vkAllocateDescriptorSets(m_device, &info, &set), "making a descriptor set");
    const auto write = [&](uint32_t binding, VkDescriptorType type, const Buffer& buffer) {
        const VkDescriptorBufferInfo range{buffer.handle, 0, buffer.bytes.size()};
        const VkWriteDescriptorSet change{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                          .dstSet = set,
                                          .dstBinding = binding,
                                          .descriptorCount = 1,
                                          .descriptorType = type,
                                          .pImageInfo = &m_images[binding],
                                          .pBufferInfo = &range};
        vkUpdateDescriptorSets(m_device, 1, &change, 0, nullptr);
    };
    if (resources == 0) {
        write(0, frame_type, frame_uniforms);
    }
    for (uint32_t binding = 0; binding < resource_count; ++binding) {
        if ((resources >> binding & 1) != 0) {
            write(binding, resource_types[binding], colours);
        }
    }
    return set;
}

} // namespace demo
