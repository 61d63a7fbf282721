#pragma once
#include "gpu.hpp"

#include <span>

namespace demo {

struct Buffer {
    VkBuffer handle = VK_NULL_HANDLE;
    std::span<std::byte> bytes; // Mapped and coherent.
};

struct Image {
    VkImage handle = VK_NULL_HANDLE;
    VkImageView view = VK_NULL_HANDLE;
    VkImageAspectFlags aspect = VK_IMAGE_ASPECT_COLOR_BIT;
    VkExtent2D size{};
};

// Makes buffers, images and samplers, which last as long as it does.
class Storage {
public:
    explicit Storage(const Gpu& gpu) : m_gpu(gpu) {}

    Buffer buffer(size_t size, VkBufferUsageFlags usage);
    Buffer buffer(std::span<const std::byte> content, VkBufferUsageFlags usage);
    Image image(VkExtent2D size, VkFormat format, VkImageUsageFlags usage);
    VkSampler sampler(VkSamplerAddressMode edges, bool compares);

private:
    VkDeviceMemory allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags required,
                            VkMemoryPropertyFlags preferred);

    const Gpu& m_gpu;
    Cleanup m_cleanup;
};

// Changes the layout after all earlier work and before all later work. A frame has too few to need finer barriers.
void transition(VkCommandBuffer commands, const Image& image, VkImageLayout from, VkImageLayout to);

} // namespace demo
