// What a game draws to, and what earlier frames did with it. Whether an image is drawn anew or read later is not known
// while a draw is recorded, so it is guessed from those frames.
#pragma once
#include "host/runtime/device/handle_map.hpp"
#include "host/runtime/frame/last_play.hpp"

#include <map>
#include <span>

namespace preheat::layer {

inline constexpr uint64_t frames_of_history = 5;

// The latest run of frames in which something was drawn to.
struct DrawnFrames {
    std::atomic<uint64_t> first_frame = UINT64_MAX;
    std::atomic<uint64_t> last_frame = 0;
};

// Copies follow `source` with no lock, even to an image that the game is destroying. So a TrackedImage is never freed
// before its RenderTargets. It is reused for a later image, with a higher serial number.
struct TrackedImage {
    std::atomic<uint64_t> serial = 0;
    std::atomic<uint64_t> read_back_until = 0; // Up to this frame, the game may read the image back.
    // The image that was last copied into this one, and when. It is gone if its serial is above source_serial.
    std::atomic<TrackedImage*> source = nullptr;
    std::atomic<uint64_t> source_serial = 0;
    std::atomic<uint64_t> frame_of_copy = 0;
    // The images of a swapchain take turns, so they count as one.
    std::optional<DrawnFrames> of_swapchain;
    TrackedImage* next_unused = nullptr;
};

struct TrackedView {
    std::shared_ptr<TrackedImage> image;
    DrawnFrames frames;

    [[nodiscard]] DrawnFrames& drawn_frames() { return image->of_swapchain ? *image->of_swapchain : frames; }
};

struct Subpass {
    std::vector<uint32_t> attachments;
    bool has_depth = false;
    bool starts_undefined = false; // Without its draws, an attachment would show garbage.
};

// The render pass that a command buffer is in. Nothing is known of an empty one.
struct RenderPassState {
    std::vector<std::shared_ptr<TrackedView>> views; // An unknown view is null.
    std::vector<Subpass> subpasses;
    uint32_t current = 0;

    void clear();
    void note_drawn(uint64_t frame) const;
    // Returns Rule::none if a draw in the current subpass may be left out.
    [[nodiscard]] frame::Rule rule(uint64_t frame) const;
};

// Tracks a game's images, views, framebuffers and render passes. It outlives each RenderPassState that it has filled.
// [any thread]
class RenderTargets {
public:
    void created(VkImage handle, const VkImageCreateInfo& info);
    void created(VkImageView handle, const VkImageViewCreateInfo& info);
    void created(VkFramebuffer handle, const VkFramebufferCreateInfo& info);
    void created(VkRenderPass handle, const VkRenderPassCreateInfo& info);
    void created(VkRenderPass handle, const VkRenderPassCreateInfo2& info);
    void got_images(VkSwapchainKHR handle, std::span<const VkImage> images);

    void destroyed(VkImage handle) { m_images.remove(handle); }
    void destroyed(VkImageView handle) { m_views.remove(handle); }
    void destroyed(VkFramebuffer handle) { m_framebuffers.remove(handle); }
    void destroyed(VkRenderPass handle) { m_render_passes.remove(handle); }
    void destroyed(VkSwapchainKHR handle);

    // The functions from here on take no lock.
    // A null `destination` stands for a buffer. A command buffer that is not for one submit may copy in any later
    // frame.
    void copied(VkImage source, VkImage destination, bool only_once, uint64_t frame);
    void begin(RenderPassState& pass, const VkRenderPassBeginInfo& info) const;
    void begin(RenderPassState& pass, const VkRenderingInfo& info) const;
    void begin(RenderPassState& pass, const VkCommandBufferInheritanceInfo& info) const;

private:
    using Views = std::vector<std::shared_ptr<TrackedView>>;
    struct Swapchain {
        std::shared_ptr<TrackedImage> all;
        std::vector<VkImage> images;
    };

    // The caller holds m_mutex.
    [[nodiscard]] std::shared_ptr<TrackedImage> new_image();
    void add_views(Views& views, std::span<const VkImageView> handles) const;

    std::mutex m_mutex; // It guards the next two and m_swapchains, and lets one thread at a time take an unused image.
    std::deque<TrackedImage> m_image_storage;
    uint64_t m_last_serial = 0;
    std::atomic<TrackedImage*> m_unused_images = nullptr;
    runtime::HandleMap<VkImage, TrackedImage> m_images;
    runtime::HandleMap<VkImageView, TrackedView> m_views;
    runtime::HandleMap<VkFramebuffer, Views> m_framebuffers;
    runtime::HandleMap<VkRenderPass, std::vector<Subpass>> m_render_passes;
    std::map<VkSwapchainKHR, Swapchain> m_swapchains;
};

} // namespace preheat::layer
