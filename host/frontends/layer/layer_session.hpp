#pragma once
#include "host/frontends/layer/creation_pattern.hpp"
#include "host/frontends/layer/game_cache.hpp"
#include "host/frontends/layer/overlay/monitor.hpp"
#include "host/runtime/device/device_session.hpp"

namespace preheat::layer {

// The session of an unmodified game, whose frames and pipelines are known only from its Vulkan calls. [any thread]
class LayerSession final : public runtime::DeviceSession {
public:
    // The references outlive this object.
    LayerSession(const runtime::Setup& setup, const plugins::Policies& policies, const Hash& device_key,
                 GameCache& cache);
    ~LayerSession() override { stop_threads(platform::Deadline::max()); }

    // These return whether the player has chosen a draw policy other than waiting, and whether that was ever so.
    [[nodiscard]] bool may_leave_out() const {
        return m_may_leave_out.load(std::memory_order_relaxed) && !is_closing();
    }
    [[nodiscard]] bool watches_draws() const { return m_watches_draws.load(std::memory_order_relaxed); }

    using DeviceSession::is_closing;

    [[nodiscard]] overlay::Monitor& monitor() { return m_monitor; }
    [[nodiscard]] CreationPattern& creation_pattern() { return m_creation_pattern; }
    void note_render_pass() { m_creation_pattern.note_render_pass(frames().number()); }
    // This calls CreationPattern::begin_call(), and applies the player's setting and what earlier plays have shown.
    [[nodiscard]] CreationMethod begin_creation_call(size_t compiles);
    // Returns the pool that compiles for a method other than `serial`.
    [[nodiscard]] threads::ThreadPool& pool_of(CreationMethod method);

    // A frame ends at a present or, with no swapchain, at a submit with a fence.
    void count_swapchains(int change) { m_swapchains += change; }
    void presented();
    void submitted_with_fence();

    // Which of its threads a frame waits for is not known, so the time of each call counts. One that has returned
    // early has no `cause` yet.
    void created(std::string pipeline, std::optional<frame::Cause> cause, frame::Clock::duration time);
    // Says why every draw waits, whatever policy is chosen: "the game has an allocator of its own". The first counts.
    void note_draw_policy_off(std::string why);
    [[nodiscard]] frame::PlayFigures figures() const;

    // Queues its optimisation once its claim_optimising() agrees, which is only after the game has bound it.
    void optimise_when_due(std::weak_ptr<frame::Pipeline> pipeline);

private:
    void do_housekeeping() override;
    precompile::CrashGuard* crash_guard() override { return m_cache.crash_guard(); }
    void follow_policies();
    [[nodiscard]] bool is_compiling() { return frame_workers().is_busy() || m_loading_workers.is_busy(); }
    [[nodiscard]] bool is_creating() const;

    GameCache& m_cache;
    const bool m_compiles_in_parallel;
    CreationPattern m_creation_pattern;
    overlay::Monitor m_monitor;
    std::atomic<frame::Clock::time_point> m_last_creation{};
    std::atomic<bool> m_may_leave_out = false;
    std::atomic<bool> m_watches_draws = false;
    std::atomic<int> m_swapchains = 0;

    mutable std::mutex m_noting;
    std::string m_why_draw_policy_off;

    std::mutex m_linking;
    std::vector<std::weak_ptr<frame::Pipeline>> m_new_links;
    std::vector<std::weak_ptr<frame::Pipeline>> m_links; // Only the housekeeping thread uses these.

    std::mutex m_ending_frame;
    std::shared_ptr<const plugins::SelectedPolicies> m_followed;

    threads::ThreadPool m_loading_workers;
    precompile::ScheduledQueue m_optimisations;
};

} // namespace preheat::layer
