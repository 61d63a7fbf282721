#include "host/runtime/frame/draw_gate.hpp"

#include <thread>
#include <utility>

namespace preheat::frame {
namespace {

using namespace std::chrono_literals;
using Effort = Pipeline::Effort;
using Goal = Pipeline::Goal;
using Lateness = Pipeline::Lateness;

constexpr uint32_t uncapped_frame_us = 16667;
constexpr auto longest_hold = 3s;
// A timed wait ends about this much late, and a policy's time is an upper limit.
constexpr auto time_to_wake = 200us;
// What was prepared costs a lookup and a link, which is no reason to lose a draw. So until a frame has spent this
// long, it takes those steps itself, whatever the policy.
constexpr uint64_t quick_steps_ns = 1'000'000;

uint64_t nanoseconds(Clock::duration time) {
    return static_cast<uint64_t>(std::chrono::nanoseconds{time}.count());
}

Rule rule_of(const Draw& draw) {
    if (draw.known_rule != Rule::none) {
        return draw.known_rule;
    }
    if (draw.writes_memory) {
        return Rule::writes_memory;
    }
    if (draw.target_new) {
        return Rule::new_target;
    }
    if (draw.target_read_back) {
        return Rule::read_back;
    }
    return draw.target_redrawn ? Rule::none : Rule::not_redrawn;
}

} // namespace

// Lives for one call of the game about a pipeline that is not ready, and counts that time as the frame's waiting.
class DrawGate::LateCall {
public:
    LateCall(DrawGate& gate, Pipeline& pipeline)
        : m_gate(gate), m_pipeline(pipeline),
          m_is_first(pipeline.with_lateness([](Lateness& late) { return !std::exchange(late.was_asked_for, true); })) {
        if (m_is_first) {
            gate.note_late(pipeline);
        }
    }
    LateCall(const LateCall&) = delete;
    LateCall& operator=(const LateCall&) = delete;
    ~LateCall() {
        const uint64_t ns = nanoseconds(Clock::now() - m_start);
        m_gate.count_wait(ns, m_rule != Rule::none ? std::min(ns, m_blamed_ns) : 0);
        m_pipeline.with_lateness([&](Lateness& late) {
            late.record.waited_us += ns / 1000;
            late.record.rule = m_rule != Rule::none ? m_rule : late.record.rule;
        });
    }

    [[nodiscard]] bool is_first() const { return m_is_first; }
    // Reports that `rule` forced the whole of this call's wait or, with `so_far`, the time that has passed.
    void blame(Rule rule, bool so_far = false) {
        m_rule = rule;
        m_blamed_ns = so_far ? nanoseconds(Clock::now() - m_start) : UINT64_MAX;
    }

    void wait_without_limit(Goal goal = Goal::ready) {
        m_gate.m_frame_workers.run_here([&] { m_pipeline.advance(Effort::full, goal); });
    }

    void wait_as_policy_says(Goal goal, bool has_stand_in, threads::Priority priority) {
        const Clock::time_point now = Clock::now();
        const uint64_t waited_us = (m_gate.m_wait_ns + nanoseconds(now - m_start)) / 1000;
        const preheat_late_draw draw = m_pipeline.with_lateness([&](const Lateness& late) {
            return preheat_late_draw{.struct_size = sizeof(preheat_late_draw),
                                     .frame_us = m_gate.m_frame_us,
                                     .waited_us = static_cast<uint32_t>(std::min<uint64_t>(waited_us, UINT32_MAX)),
                                     .frames_late =
                                         late.frames_left_out - (late.last_frame_left_out == m_gate.number() ? 1 : 0),
                                     .has_stand_in = has_stand_in ? 1U : 0U,
                                     .waits_in_vain = late.waits_in_vain};
        });
        const uint32_t wait_us = m_gate.choice()->wait_us(draw);
        if (wait_us == PREHEAT_WAIT_UNTIL_READY) {
            return wait_without_limit();
        }
        m_gate.prioritize(m_pipeline, priority);
        if (const auto wait = std::chrono::microseconds{wait_us} - time_to_wake; wait > 0us) {
            m_pipeline.wait_until(goal, now + wait);
            m_pipeline.with_lateness([&](Lateness& late) { late.waits_in_vain += m_pipeline.settled() ? 0 : 1; });
        }
    }

    Binding result(Binding otherwise) {
        if (m_pipeline.settled()) {
            return m_pipeline.ready() ? Binding::pipeline : Binding::failed;
        }
        ++m_gate.m_left_out;
        ++m_gate.m_totals.left_out;
        m_pipeline.with_lateness([frame = m_gate.number()](Lateness& late) {
            ++late.record.left_out;
            late.frames_left_out += std::exchange(late.last_frame_left_out, frame) != frame ? 1 : 0;
        });
        return otherwise;
    }

private:
    DrawGate& m_gate;
    Pipeline& m_pipeline;
    const Clock::time_point m_start = Clock::now();
    Rule m_rule = Rule::none;
    uint64_t m_blamed_ns = 0;
    const bool m_is_first;
};

DrawGate::DrawGate(const plugins::Policies& policies, threads::ThreadPool& frame_workers, const UseTracker& uses,
                   bool always_waits)
    : m_policies(policies), m_frame_workers(frame_workers), m_uses(uses), m_always_waits(always_waits),
      m_frame_us(uncapped_frame_us), m_choice(policies.current()) {}

std::shared_ptr<const plugins::SelectedPolicies> DrawGate::choice() const {
    const std::lock_guard lock{m_mutex};
    return m_choice;
}

void DrawGate::note_late(Pipeline& pipeline) {
    if (pipeline.mark_late(number(), m_uses.area())) {
        m_wait_log.add(pipeline.shared_from_this());
    }
}

void DrawGate::count_wait(uint64_t ns, uint64_t must_wait_ns) {
    m_wait_ns += ns;
    m_totals.wait_ns += ns;
    m_must_wait_ns += must_wait_ns;
    m_totals.must_wait_ns += must_wait_ns;
}

void DrawGate::waited_in_creation(Clock::duration time, std::string pipeline, std::optional<Cause> cause) {
    const uint64_t ns = nanoseconds(time);
    count_wait(ns, ns);
    if (const uint64_t us = ns / 1000 + 1; cause) {
        m_wait_log.add(LatePipeline{
            .name = std::move(pipeline), .cause = *cause, .first_frame = number(), .waited_us = us, .late_us = us});
    }
}

void DrawGate::prioritize(Pipeline& pipeline, threads::Priority priority) {
    if (!pipeline.settled() && pipeline.mark_prioritized()) {
        note_late(pipeline);
        m_frame_workers.submit([held = pipeline.shared_from_this()] { held->advance(Effort::full); }, priority);
    }
}

void DrawGate::wait(Pipeline& pipeline) {
    if (!pipeline.settled()) {
        LateCall call{*this, pipeline};
        call.blame(Rule::game_waits);
        call.wait_without_limit();
    }
}

Binding DrawGate::draw(Pipeline& pipeline, const Draw& draw, Pipeline* stand_in) {
    if (pipeline.failed()) {
        return Binding::failed;
    }
    LateCall call{*this, pipeline};
    const auto try_quickly = [&](Pipeline& one) {
        if (m_wait_ns < quick_steps_ns) {
            one.advance(Effort::quick);
        }
    };
    Rule rule = m_always_waits ? Rule::game_waits : rule_of(draw);
    if (rule == Rule::none && call.is_first()) {
        try_quickly(pipeline);
    }
    if (rule == Rule::none && !draw.no_shader_stores && pipeline.facts() == nullptr) {
        call.wait_without_limit(Goal::translated);
        call.blame(Rule::writes_memory, true);
    }
    if (const Pipeline::Facts* facts = pipeline.facts();
        facts != nullptr && rule == Rule::none &&
        facts->stores >= (draw.no_shader_stores ? Pipeline::MemoryWrites::some : Pipeline::MemoryWrites::maybe)) {
        rule = Rule::writes_memory;
    }
    if (rule != Rule::none) {
        call.blame(rule);
        call.wait_without_limit();
    } else if (!pipeline.settled()) {
        if (stand_in != nullptr && !stand_in->settled()) {
            try_quickly(*stand_in);
            prioritize(*stand_in, threads::Priority::frame);
        }
        call.wait_as_policy_says(Goal::ready, stand_in != nullptr && stand_in->ready(), threads::Priority::normal);
    }
    return call.result(stand_in != nullptr && stand_in->ready() ? Binding::stand_in : Binding::left_out);
}

Binding DrawGate::dispatch(Pipeline& pipeline) {
    if (pipeline.failed()) {
        return Binding::failed;
    }
    LateCall call{*this, pipeline};
    if (m_always_waits) {
        call.wait_without_limit();
    } else if (call.is_first()) {
        pipeline.advance(Effort::quick);
    }
    if (!pipeline.settled() && pipeline.facts() == nullptr) {
        call.wait_as_policy_says(Goal::translated, false, threads::Priority::frame);
    }
    if (pipeline.settled() || pipeline.facts() == nullptr) {
        return call.result(Binding::left_out);
    }
    call.blame(Rule::dispatch);
    prioritize(pipeline, threads::Priority::frame);
    const uint64_t frame = number();
    if (pipeline.with_lateness([&](const Lateness& late) { return late.last_frame_timed_out != frame; })) {
        pipeline.wait_until(Goal::ready, Clock::now() + std::chrono::milliseconds{choice()->dispatch_wait_ms()});
        pipeline.with_lateness([&](Lateness& late) { late.last_frame_timed_out = frame; });
    }
    return call.result(Binding::timed_out);
}

void DrawGate::hold() {
    m_last_end = Clock::now();
    m_hold_until = m_last_end + longest_hold;
}

bool DrawGate::end(uint32_t frame_us) {
    m_frame_us = frame_us != 0 ? frame_us : uncapped_frame_us;
    const Clock::time_point now = Clock::now();
    SlowFrame frame{.number = ++m_totals.frames,
                    .end_ms = nanoseconds(now - m_start) / 1'000'000,
                    .waited_us = m_wait_ns.exchange(0) / 1000,
                    .must_wait_us = m_must_wait_ns.exchange(0) / 1000,
                    .left_out = m_left_out.exchange(0)};

    frame.held = m_hold_until && frame.left_out != 0 && now < *m_hold_until;
    if (frame.held) {
        // Nothing is presented, so nothing else would keep the game from taking the cores that the builds need.
        const auto end = std::min(m_last_end + std::chrono::microseconds{m_frame_us}, *m_hold_until);
        // Windows sleeps in whole milliseconds, and rounds down.
        while (Clock::now() < end) {
            std::this_thread::sleep_until(end);
        }
        m_last_end = Clock::now();
    } else {
        m_hold_until.reset();
    }
    if (frame.waited_us + frame.left_out != 0) {
        m_wait_log.add(frame);
    }
    // The old choice may be destroyed here, which unloads its plugins. That must not happen under the lock.
    auto choice = m_policies.current();
    const std::lock_guard lock{m_mutex};
    m_choice.swap(choice);
    return !frame.held;
}

LastPlay DrawGate::last_play() {
    const auto current = choice();
    LastPlay play{.scheduler = current->scheduler_name(),
                  .draw_policy = current->draw_policy_name(),
                  .frame_us = m_frame_us,
                  .frames = m_totals.frames,
                  .duration_ms = nanoseconds(Clock::now() - m_start) / 1'000'000,
                  .waited_us = m_totals.wait_ns / 1000,
                  .left_out = m_totals.left_out};
    m_wait_log.fill(play);
    return play;
}

} // namespace preheat::frame
