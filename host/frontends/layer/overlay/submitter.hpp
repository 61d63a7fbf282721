#pragma once
#include "host/frontends/layer/overlay/renderer.hpp"

#include <span>

namespace preheat::layer::overlay {

struct QueueFamily {
    uint32_t index;
    VkQueueFlags flags;
};

// Submits the commands that draw the overlay into the images of one swapchain, on queues of one family. They go to the
// queue that presents, because the game has locked that one for its call, and its family owns the image.
// [one thread at a time]
class Submitter {
public:
    // `vk` outlives this object. Throws an Error that says why the overlay cannot be drawn.
    Submitter(const Commands& vk, VkSwapchainKHR swapchain, const SwapchainFacts& facts, QueueFamily family);
    // Waits for what it has submitted.
    ~Submitter();

    // Draws once `waits` are signalled, and returns the semaphore for which the present must wait in their place. If
    // it returns null or throws, it has submitted nothing. It never waits for the GPU.
    [[nodiscard]] VkSemaphore submit(VkQueue queue, uint32_t image_index, std::span<const VkSemaphore> waits,
                                     const Content& content);

    // A present may still wait for these when this object ends.
    [[nodiscard]] std::vector<vulkan::SharedHandle> semaphores() const;

private:
    struct Submission {
        VkCommandBuffer commands = VK_NULL_HANDLE;
        vulkan::SharedHandle fence;
        bool was_submitted = false; // Since the fence was last reset.
        uint64_t picture_version = 0;
        Renderer::Objects objects;
    };
    struct Image {
        VkImage handle = VK_NULL_HANDLE;
        // The game presents an image again only after it has acquired it, and by then the last wait for this has ended.
        vulkan::SharedHandle drawn;
        // An image can be acquired before the GPU has finished its last frame, so it may need more than one.
        std::vector<Submission> submissions;
    };

    // Returns null if too many are still running.
    Submission* unused_submission(Image& image);
    void record(Submission& submission, VkImage image);

    const Commands& m_vk;
    const SwapchainFacts m_facts;
    const std::unique_ptr<Renderer> m_renderer;
    std::vector<Image> m_images;
    vulkan::SharedHandle m_command_pool;

    Content m_content;
    Picture m_picture;
    uint64_t m_picture_version = 0;
};

} // namespace preheat::layer::overlay
