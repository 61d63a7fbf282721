#include "host/frontends/layer/overlay/submitter.hpp"

namespace preheat::layer::overlay {
namespace {

using vulkan::check;
using vulkan::handle_of;

constexpr size_t max_submissions_per_image = 8;

} // namespace

Submitter::Submitter(const Commands& vk, VkSwapchainKHR swapchain, const SwapchainFacts& facts, QueueFamily family)
    : m_vk(vk), m_facts(facts), m_renderer(create_renderer(vk, facts, family.flags)) {
    for (VkImage image :
         vulkan::list_of<VkImage>("vkGetSwapchainImagesKHR", vk.vkGetSwapchainImagesKHR, vk.device, swapchain)) {
        m_images.push_back(
            {image, PREHEAT_CREATE(vk, Semaphore, VkSemaphoreCreateInfo{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO})});
    }
    const VkCommandPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                       .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                       .queueFamilyIndex = family.index};
    m_command_pool = PREHEAT_CREATE(vk, CommandPool, pool);
}

Submitter::~Submitter() {
    for (const Image& image : m_images) {
        for (const Submission& submission : image.submissions) {
            if (const auto fence = handle_of<VkFence>(submission.fence); submission.was_submitted) {
                // On a lost device this returns too, and then the objects may be destroyed all the same.
                m_vk.vkWaitForFences(m_vk.device, 1, &fence, VK_TRUE, UINT64_MAX);
            }
        }
    }
}

std::vector<vulkan::SharedHandle> Submitter::semaphores() const {
    std::vector<vulkan::SharedHandle> all;
    all.reserve(m_images.size());
    for (const Image& image : m_images) {
        all.push_back(image.drawn);
    }
    return all;
}

Submitter::Submission* Submitter::unused_submission(Image& image) {
    for (Submission& submission : image.submissions) {
        const auto fence = handle_of<VkFence>(submission.fence);
        if (submission.was_submitted && m_vk.vkGetFenceStatus(m_vk.device, fence) == VK_SUCCESS) {
            check(m_vk.vkResetFences(m_vk.device, 1, &fence), "vkResetFences");
            submission.was_submitted = false;
        }
        if (!submission.was_submitted) {
            return &submission;
        }
    }
    if (image.submissions.size() == max_submissions_per_image) {
        return nullptr;
    }
    Submission added{.fence = PREHEAT_CREATE(m_vk, Fence, VkFenceCreateInfo{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO})};
    const VkCommandBufferAllocateInfo allocation{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                                 .commandPool = handle_of<VkCommandPool>(m_command_pool),
                                                 .commandBufferCount = 1};
    check(m_vk.vkAllocateCommandBuffers(m_vk.device, &allocation, &added.commands), "vkAllocateCommandBuffers");
    // The loader does this for the game's command buffers, and the lower layers rely on it.
    check(m_vk.set_loader_data(m_vk.device, added.commands), "vkSetDeviceLoaderData");
    return &image.submissions.emplace_back(std::move(added));
}

void Submitter::record(Submission& submission, VkImage image) {
    submission.picture_version = 0;
    submission.objects.clear();
    const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    check(m_vk.vkBeginCommandBuffer(submission.commands, &begin), "vkBeginCommandBuffer");
    const auto barrier = [&](const Renderer::Access& before, const Renderer::Access& after) {
        const VkImageMemoryBarrier change{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                          .srcAccessMask = before.mask,
                                          .dstAccessMask = after.mask,
                                          .oldLayout = before.layout,
                                          .newLayout = after.layout,
                                          .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                          .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                          .image = image,
                                          .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
        m_vk.vkCmdPipelineBarrier(submission.commands, before.stage, after.stage, 0, 0, nullptr, 0, nullptr, 1,
                                  &change);
    };
    // Some games present without a semaphore, so this also waits for what they have submitted to the queue.
    barrier({VK_IMAGE_LAYOUT_PRESENT_SRC_KHR, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_ACCESS_MEMORY_WRITE_BIT},
            m_renderer->access());
    submission.objects = m_renderer->record(submission.commands, image, m_picture);
    barrier(m_renderer->access(), {VK_IMAGE_LAYOUT_PRESENT_SRC_KHR, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, 0});
    check(m_vk.vkEndCommandBuffer(submission.commands), "vkEndCommandBuffer");
    submission.picture_version = m_picture_version;
}

VkSemaphore Submitter::submit(VkQueue queue, uint32_t image_index, std::span<const VkSemaphore> waits,
                              const Content& content) {
    if (content != m_content) {
        m_picture = lay_out(content, m_facts.extent, m_facts.transform);
        m_content = content;
        ++m_picture_version;
    }
    Image& image = m_images.at(image_index);
    Submission* submission = m_picture.panel.extent.width != 0 ? unused_submission(image) : nullptr;
    if (submission == nullptr) {
        return VK_NULL_HANDLE;
    }
    if (submission->picture_version != m_picture_version) {
        record(*submission, image.handle);
    }
    const std::vector<VkPipelineStageFlags> stages(waits.size(), VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
    const auto drawn = handle_of<VkSemaphore>(image.drawn);
    const VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                            .waitSemaphoreCount = static_cast<uint32_t>(waits.size()),
                            .pWaitSemaphores = waits.data(),
                            .pWaitDstStageMask = stages.data(),
                            .commandBufferCount = 1,
                            .pCommandBuffers = &submission->commands,
                            .signalSemaphoreCount = 1,
                            .pSignalSemaphores = &drawn};
    check(m_vk.vkQueueSubmit(queue, 1, &info, handle_of<VkFence>(submission->fence)), "vkQueueSubmit");
    submission->was_submitted = true;
    return drawn;
}

} // namespace preheat::layer::overlay
