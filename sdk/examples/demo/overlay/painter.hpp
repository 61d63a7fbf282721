#pragma once
#include "storage.hpp"

#include <optional>

struct ImDrawData;

namespace demo {

// Draws Dear ImGui's lists. The library's own Vulkan backend is called differently in each version that
// distributions have. The pipeline is made without Preheat, so no policy can leave the menu out.
class Painter {
public:
    Painter(const Gpu& gpu, VkFormat target_format);

    // Over what `target`, a colour attachment, holds. The GPU must have finished the last call's commands.
    void paint(VkCommandBuffer commands, const Image& target, const ImDrawData& lists);

private:
    Image upload_font();
    void make_layout(const Image& font);
    void make_pipeline(VkFormat target_format);
    void bind_triangles(VkCommandBuffer commands, const ImDrawData& lists);

    const Gpu& m_gpu;
    Storage m_font_storage;
    std::optional<Storage> m_triangle_storage;
    Buffer m_triangles; // The vertices, then the indices.
    Cleanup m_cleanup;
    VkDescriptorSet m_set = VK_NULL_HANDLE;
    VkPipelineLayout m_layout = VK_NULL_HANDLE;
    VkPipeline m_pipeline = VK_NULL_HANDLE;
};

} // namespace demo
