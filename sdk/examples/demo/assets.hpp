#pragma once
#include "layouts.hpp"
#include "meshes.hpp"
#include "storage.hpp"

namespace demo {

// The game's buffers and images on the GPU, and the descriptor sets that show them to shaders.
class Assets {
public:
    Assets(const Gpu& gpu, VkExtent2D size);

    // Binds what a pipeline with this look and layout reads.
    void bind_sets(VkCommandBuffer commands, const Look& look, const Layout& layout);

    std::vector<Mesh> meshes;
    Buffer vertices;
    Buffer indices;
    Buffer frame_uniforms;
    Buffer colours;
    Buffer pixels; // The picture, read back as RGBA.
    Image baked;
    Image shadows;
    Image depth;
    Image scene;
    Image picture;

private:
    // With no resources, it is the set of the frame's uniforms.
    VkDescriptorSet set_for(VkDescriptorSetLayout set_layout, Resources resources, VkDescriptorType frame_type);

    VkDevice m_device;
    Storage m_storage;
    Cleanup m_cleanup;
    VkDescriptorPool m_pool = VK_NULL_HANDLE;
    std::array<VkDescriptorImageInfo, resource_count> m_images{};
    std::map<VkDescriptorSetLayout, VkDescriptorSet> m_sets;
};

} // namespace demo
