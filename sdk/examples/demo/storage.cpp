#include "storage.hpp"

#include <algorithm>
#include <stdexcept>

namespace demo {

VkDeviceMemory Storage::allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags required,
                                 VkMemoryPropertyFlags preferred) {
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(m_gpu.physical_device, &memory);
    for (const VkMemoryPropertyFlags flags : {required | preferred, required}) {
        for (uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
            if ((needs.memoryTypeBits >> type & 1) != 0 && (memory.memoryTypes[type].propertyFlags & flags) == flags) {
                const VkMemoryAllocateInfo info{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size, type};
                return m_cleanup.make(m_gpu.device, vkAllocateMemory, vkFreeMemory, info);
            }
        }
    }
    throw std::runtime_error(m_gpu.name + " has no memory of the kind that the game needs.");
}

Buffer Storage::buffer(size_t size, VkBufferUsageFlags usage) {
    const VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size, .usage = usage};
    VkBuffer handle = m_cleanup.make(m_gpu.device, vkCreateBuffer, vkDestroyBuffer, info);
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(m_gpu.device, handle, &needs);
    const bool read_back = (usage & VK_BUFFER_USAGE_TRANSFER_DST_BIT) != 0;
    VkDeviceMemory memory =
        allocate(needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
                 read_back ? VK_MEMORY_PROPERTY_HOST_CACHED_BIT : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    check(vkBindBufferMemory(m_gpu.device, handle, memory, 0), "making a buffer");
    void* mapped = nullptr;
    check(vkMapMemory(m_gpu.device, memory, 0, VK_WHOLE_SIZE, 0, &mapped), "making a buffer");
    return {handle, {static_cast<std::byte*>(mapped), size}};
}

Buffer Storage::buffer(std::span<const std::byte> content, VkBufferUsageFlags usage) {
    const Buffer filled = buffer(content.size(), usage);
    std::copy(content.begin(), content.end(), filled.bytes.begin());
    return filled;
}

Image Storage::image(VkExtent2D size, VkFormat format, VkImageUsageFlags usage) {
    const VkImageCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                 .imageType = VK_IMAGE_TYPE_2D,
                                 .format = format,
                                 .extent = {size.width, size.height, 1},
                                 .mipLevels = 1,
                                 .arrayLayers = 1,
                                 .samples = VK_SAMPLE_COUNT_1_BIT,
                                 .usage = usage};
    Image made{.handle = m_cleanup.make(m_gpu.device, vkCreateImage, vkDestroyImage, info), .size = size};
    if ((usage & VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT) != 0) {
        made.aspect = VK_IMAGE_ASPECT_DEPTH_BIT;
    }
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(m_gpu.device, made.handle, &needs);
    check(vkBindImageMemory(m_gpu.device, made.handle, allocate(needs, 0, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT), 0),
          "making an image");
    const VkImageViewCreateInfo view{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                     .image = made.handle,
                                     .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                     .format = format,
                                     .subresourceRange = {made.aspect, 0, 1, 0, 1}};
    made.view = m_cleanup.make(m_gpu.device, vkCreateImageView, vkDestroyImageView, view);
    return made;
}

VkSampler Storage::sampler(VkSamplerAddressMode edges, bool compares) {
    const VkSamplerCreateInfo info{.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                   .magFilter = VK_FILTER_LINEAR,
                                   .minFilter = VK_FILTER_LINEAR,
                                   .addressModeU = edges,
                                   .addressModeV = edges,
                                   .compareEnable = compares,
                                   .compareOp = VK_COMPARE_OP_LESS_OR_EQUAL};
    return m_cleanup.make(m_gpu.device, vkCreateSampler, vkDestroySampler, info);
}

void transition(VkCommandBuffer commands, const Image& image, VkImageLayout from, VkImageLayout to) {
    const VkImageMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                       .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                       .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
                                       .oldLayout = from,
                                       .newLayout = to,
                                       .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                       .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                       .image = image.handle,
                                       .subresourceRange = {image.aspect, 0, 1, 0, 1}};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0,
                         nullptr, 0, nullptr, 1, &barrier);
}

} // namespace demo
