#pragma once
#include "host/frontends/layer/overlay/content.hpp"
#include "host/runtime/frame/draw_gate.hpp"
#include "host/runtime/play_progress.hpp"

namespace preheat::layer::overlay {

// Follows the compiles of one device, those of `preheat run` and the frames' waits, and says what the overlay shows of
// them. [any thread]
class Monitor {
public:
    Monitor();

    // It takes no lock.
    [[nodiscard]] bool is_on() const { return m_mode.load(std::memory_order_relaxed) != Mode::off; }
    [[nodiscard]] Content content() const;

    // Takes overlay.show and the names of the policies from `choice`.
    void follow(const plugins::SelectedPolicies& choice);
    // From now on every draw waits, whatever policy is chosen.
    void note_draw_policy_off() { m_is_draw_policy_off = true; }
    void end_frame(const frame::DrawGate::Totals& totals);

    // Returns a task that runs `build`, which counts as work that remains until then. This object outlives it.
    [[nodiscard]] std::function<void()> counted(std::function<void()> build);
    // The game has created a pipeline that was not prepared, which may give `preheat run` new work.
    void note_unprepared_pipeline() { m_has_unprepared_pipeline = true; }
    // Reads the progress of `preheat run` from the disk, if the overlay is on. [one thread, which draws no frame]
    void poll();

private:
    enum class Mode { off, counter, graph };
    struct Sums {
        uint64_t wait_ns;
        uint64_t left_out;
    };

    // The caller holds m_mutex.
    [[nodiscard]] runtime::WorkCounts work() const;

    std::atomic<Mode> m_mode = Mode::off;
    std::atomic<bool> m_is_draw_policy_off = false;
    std::atomic<uint64_t> m_queued_builds = 0;
    std::atomic<uint64_t> m_ended_builds = 0;
    std::atomic<bool> m_has_unprepared_pipeline = false;
    const std::string m_play_folder; // Empty without `preheat run`.
    // Only poll() uses these two.
    std::optional<uint64_t> m_last_searches;
    std::chrono::steady_clock::time_point m_last_search_time;

    mutable std::mutex m_mutex;
    std::string m_scheduler;
    std::string m_draw_policy;
    std::optional<runtime::PlayProgress> m_run;
    uint64_t m_awaited_searches = 0; // After this many, `run` has counted all that the game has created.
    std::optional<Sums> m_last_sums;
    std::vector<FrameWait> m_graph;
};

} // namespace preheat::layer::overlay
