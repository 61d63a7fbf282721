#pragma once
#include "host/core/plugins/policies.hpp"
#include "host/core/threads/thread_pool.hpp"
#include "host/runtime/frame/use_tracker.hpp"
#include "host/runtime/frame/wait_log.hpp"

namespace preheat::frame {

// What the game knows of a draw. See <preheat/frame.h>.
struct Draw {
    bool target_redrawn = false;
    bool target_new = false;
    bool target_read_back = false;
    bool writes_memory = false;
    bool no_shader_stores = false;
    Rule known_rule = Rule::none; // The layer sets this if it has found a reason to wait.
};

enum class Binding { pipeline, stand_in, left_out, timed_out, failed };

// Decides what a frame does about a pipeline that is not ready. The host's rules come first, and the draw policy is
// asked only about a draw that may safely be left out. [any thread]
class DrawGate {
public:
    // The references outlive this object. With `always_waits`, no policy is asked.
    DrawGate(const plugins::Policies& policies, threads::ThreadPool& frame_workers, const UseTracker& uses,
             bool always_waits);

    [[nodiscard]] Binding draw(Pipeline& pipeline, const Draw& draw, Pipeline* stand_in);
    [[nodiscard]] Binding dispatch(Pipeline& pipeline);
    void wait(Pipeline& pipeline);
    void prioritize(Pipeline& pipeline, threads::Priority priority = threads::Priority::normal);

    // Counts time that a frame has lost outside its draws. With a `cause`, the report names the pipeline.
    void waited_in_creation(Clock::duration time, std::string pipeline, std::optional<Cause> cause);

    // These implement preheat_end_frame and preheat_hold. [one thread at a time]
    bool end(uint32_t frame_us);
    void hold();

    struct Totals {
        std::atomic<uint64_t> frames = 0;
        std::atomic<uint64_t> left_out = 0;
        std::atomic<uint64_t> wait_ns = 0;
        std::atomic<uint64_t> must_wait_ns = 0;
    };
    [[nodiscard]] const Totals& totals() const { return m_totals; }
    // These return the number and the policies of the current frame. Frames are counted from 1.
    [[nodiscard]] uint64_t number() const { return m_totals.frames + 1; }
    [[nodiscard]] std::shared_ptr<const plugins::SelectedPolicies> choice() const;
    // The caller adds what only it knows: the device, and how many pipelines were used. [one thread at a time]
    [[nodiscard]] LastPlay last_play();
    // See WaitLog::let_go(). [as last_play()]
    void let_go(const std::unordered_set<const Pipeline*>& released) { m_wait_log.let_go(released); }

private:
    class LateCall;

    void note_late(Pipeline& pipeline);
    void count_wait(uint64_t ns, uint64_t must_wait_ns);

    const plugins::Policies& m_policies;
    threads::ThreadPool& m_frame_workers;
    const UseTracker& m_uses;
    const bool m_always_waits;
    const Clock::time_point m_start = Clock::now();
    WaitLog m_wait_log;
    Totals m_totals;

    // These four describe the current frame.
    std::atomic<uint32_t> m_frame_us;
    std::atomic<uint64_t> m_wait_ns = 0;
    std::atomic<uint64_t> m_must_wait_ns = 0;
    std::atomic<uint64_t> m_left_out = 0;

    Clock::time_point m_last_end = m_start;
    std::optional<Clock::time_point> m_hold_until;

    mutable std::mutex m_mutex;
    std::shared_ptr<const plugins::SelectedPolicies> m_choice;
};

} // namespace preheat::frame
