#pragma once
#include "host/layer/parts.hpp"
#include "host/layer/play.hpp"

namespace preheat::layer {

// A whole graphics pipeline that the layer makes in the game's place: linked from libraries, or after the game's call
// has returned, or both. It is made from a description and a loan, so the game may destroy what it likes. [any thread]
class OwnPipeline : public frame::Pipeline, public std::enable_shared_from_this<OwnPipeline> {
public:
    // All outlive this object.
    struct Means {
        vulkan::Driver& driver;
        Parts& parts;
        Play& play;
    };

    struct Order {
        vulkan::Part whole;
        std::optional<vulkan::Plan> split; // Without it, it is built whole.
        Parts::Stuff stuff;
    };

    OwnPipeline(const Means& means, Order order);

    [[nodiscard]] bool is_split() const { return m_is_split; }
    // The driver's handle that stays the same. Null until it is built.
    [[nodiscard]] VkPipeline first_handle() const { return m_first; }
    // Null until show() has been called. It takes no lock.
    [[nodiscard]] VkPipeline to_bind() {
        if (!m_was_bound.load(std::memory_order_relaxed)) {
            m_was_bound = true;
        }
        return m_is_shown ? m_best.load() : VK_NULL_HANDLE;
    }
    // Once it is built. True the first time.
    bool show() { return !m_is_shown.exchange(true); }
    [[nodiscard]] uint64_t frame_of_build() const { return m_frame_of_build; }

    // For one that is split. Without `may_compile` it gives none rather than wait for a compiler. Throws if it fails.
    std::optional<frame::Cause> link(bool may_compile);
    // On another thread. A draw's comes `first`, before those that the game has only created.
    void start(bool first);
    // Builds it, or waits for that. After a failure it is tried once more, whole. Gives first_handle().
    VkPipeline finish();
    // `naming` gets each handle that the driver has or comes to have for it, on any thread.
    void name_with(std::function<void(VkPipeline)> naming);
    // For the game's destroy call. It is built all the same, since games create pipelines just to fill caches.
    void release();

    [[nodiscard]] bool claim_improving() override { return m_was_bound && m_can_be_improved.exchange(false); }
    // The fast link stays until the game destroys it, for a command buffer may be submitted at any later time.
    std::shared_ptr<void> improve() override;

private:
    // They end from the back.
    struct Made {
        std::shared_ptr<const Loans::Layout> games_layout;
        std::vector<vulkan::Driver::Object> libraries;
        VkPipelineLayout layout = VK_NULL_HANDLE;
        vulkan::Driver::Object pipeline;
        vulkan::Driver::Object optimised;

        [[nodiscard]] std::vector<VkPipeline> library_handles() const;
    };

    std::optional<frame::Cause> translate(Effort effort, Facts& facts) override;
    std::optional<frame::Cause> build(Effort effort) override;
    frame::Cause build_whole(const Order& order);
    [[nodiscard]] std::shared_ptr<const Order> order();
    void keep(Made made);
    void make_best(const vulkan::Driver::Object& pipeline); // Under the lock.

    const Means m_means;
    const bool m_is_split;
    std::atomic<VkPipeline> m_first = VK_NULL_HANDLE;
    std::atomic<VkPipeline> m_best = VK_NULL_HANDLE;
    std::atomic<bool> m_is_shown = false;
    std::atomic<bool> m_can_be_improved = false;
    std::atomic<bool> m_was_bound = false;
    std::atomic<uint64_t> m_frame_of_build = 0;
    std::once_flag m_second_try;

    std::mutex m_mutex;
    std::shared_ptr<const Order> m_order; // Null once it is built.
    std::shared_ptr<Made> m_made;
    std::function<void(VkPipeline)> m_naming;
    bool m_is_released = false;
};

} // namespace preheat::layer
