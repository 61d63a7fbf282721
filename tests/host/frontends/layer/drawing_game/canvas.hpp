#pragma once
#include <vulkan/vulkan_core.h>

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace drawing_game {

// The words that were given with a plus, and not taken back with a minus.
extern std::set<std::string> manners;
inline bool has(const char* manner) {
    return manners.contains(manner);
}

// Empty if it cannot be read.
std::string text_of(const std::string& file);

inline constexpr VkFormat colour_format = VK_FORMAT_R8G8B8A8_UNORM;
inline constexpr VkFormat depth_format = VK_FORMAT_D16_UNORM;
inline constexpr VkRect2D area{{}, {4, 4}};

// With "resolved", which needs dynamic rendering and must be given before the device.
inline VkSampleCountFlagBits sample_count() {
    return has("resolved") ? VK_SAMPLE_COUNT_4_BIT : VK_SAMPLE_COUNT_1_BIT;
}

// Null unless the game has that manner.
const VkAllocationCallbacks* allocator_for(const char* manner);

// A device, and frames of a few pixels.
class Canvas {
public:
    Canvas();
    ~Canvas();

    VkDevice device = VK_NULL_HANDLE;

    template <class Function> Function load(const char* name) const {
        return reinterpret_cast<Function>(vkGetDeviceProcAddr(device, name));
    }
    [[nodiscard]] VkRenderPass new_render_pass() const;

    // With the device alive.
    void destroy_instance() const { vkDestroyInstance(m_instance, nullptr); }

    // A compute pipeline is dispatched before the render pass begins.
    void begin(VkPipeline compute = VK_NULL_HANDLE);
    void bind(VkPipeline pipeline);
    // These two need +shader_objects and +generated_commands before the device.
    void bind_shader_objects(const std::string& files);
    void measure_generated_commands(VkPipeline pipeline) const;
    void draw();
    // Gives what vkEndCommandBuffer gave.
    VkResult submit(bool reads_back);
    [[nodiscard]] int red() const { return *m_pixels; }

private:
    struct Image {
        VkImage handle;
        VkImageView view;
    };

    template <class Info, class Handle>
    Handle make(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
                void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*), const Info& info);
    void create_device();
    VkDeviceMemory allocate(const VkMemoryRequirements& needs);
    Image new_image(VkFormat format, VkSampleCountFlagBits samples, VkImageTiling tiling = VK_IMAGE_TILING_OPTIMAL);
    [[nodiscard]] const Image& colour() const;
    void barrier(const Image& image, VkImageLayout from, VkImageAspectFlags aspect) const;
    void begin_render_pass();
    void begin_rendering();
    void begin_query() const;
    void end_query() const;
    void copy_to_between() const;
    void copy_to_host(const Image& image) const;

    std::vector<std::function<void()>> m_cleanup;
    VkInstance m_instance = VK_NULL_HANDLE;
    VkQueue m_queue = VK_NULL_HANDLE;
    VkCommandBuffer m_primary = VK_NULL_HANDLE;
    VkCommandBuffer m_secondary = VK_NULL_HANDLE;
    VkCommandBuffer m_drawing = VK_NULL_HANDLE;
    VkFence m_fence = VK_NULL_HANDLE;
    VkQueryPool m_queries = VK_NULL_HANDLE;
    VkBuffer m_buffer = VK_NULL_HANDLE;
    const uint8_t* m_pixels = nullptr;
    std::map<std::string, Image> m_images;
};

struct Helps {
    VkPipelineCache cache = VK_NULL_HANDLE;
    VkPipeline base = VK_NULL_HANDLE;
};
// Gives what the call gave. Its modules, layout, sampler and render pass are destroyed at once.
VkResult create_pipeline(const Canvas& canvas, const std::string& files, const Helps& helps, VkPipeline& pipeline);
VkResult create_compute_pipeline(VkDevice device, const std::string& file, VkPipeline& pipeline);
VkShaderModule create_module(VkDevice device, const std::string& file);

} // namespace drawing_game
