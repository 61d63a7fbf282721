#pragma once
#include "host/runtime/frame/last_play.hpp"
#include "host/vulkan/reflection/shader_reflection.hpp"

namespace preheat::frame {

using Clock = std::chrono::steady_clock;

// What the pipelines of one device report to.
struct Observers {
    const Log& log;
    std::atomic<uint64_t> compiled_live = 0;
};

// A pipeline as frames see it: it advances from declared to ready, on one thread at a time. A front end
// supplies the steps, and owns it through a shared_ptr. [any thread]
class Pipeline : public std::enable_shared_from_this<Pipeline> {
public:
    // A quick step reads what is stored. It gives up rather than run a translator or a compiler, or wait for one.
    enum class Effort { quick, full };
    enum class Goal { translated, ready };
    using MemoryWrites = vulkan::MemoryWrites;

    struct Facts {
        Hash name;              // The hash of its description.
        bool is_stored = false; // Whether that description is in the cache.
        std::vector<Hash> programs;
        MemoryWrites stores = MemoryWrites::maybe;
    };

    // What happened to its draws while it was not ready.
    struct Lateness {
        LatePipeline record;
        bool was_asked_for = false; // A draw has asked for it. Prioritizing it does not count.
        uint64_t last_frame_left_out = 0;
        uint64_t last_frame_timed_out = 0;
        uint32_t frames_left_out = 0;
        uint32_t waits_in_vain = 0;
    };

    // `declaration` is the same in every run, and known before anything is translated.
    Pipeline(Observers& observers, const Hash& declaration) : m_observers(observers), m_declaration(declaration) {}
    Pipeline(const Pipeline&) = delete;
    Pipeline& operator=(const Pipeline&) = delete;
    virtual ~Pipeline() = default;

    [[nodiscard]] bool ready() const { return m_state.load(std::memory_order_acquire) == State::ready; }
    [[nodiscard]] bool failed() const { return m_state == State::failed; }
    [[nodiscard]] bool settled() const { return m_state >= State::ready; }
    [[nodiscard]] const Hash& declaration() const { return m_declaration; }
    // Returns null until its stages are translated.
    [[nodiscard]] const Facts* facts() const { return m_translated ? &m_facts : nullptr; }
    void throw_if_failed() const;

    // Takes the steps on this thread. If another thread is taking them, full effort waits and quick effort returns.
    void advance(Effort effort, Goal goal = Goal::ready) noexcept;
    // Waits until another thread has reached `goal` or failed.
    void wait_until(Goal goal, Clock::time_point deadline);
    // Returns true to the first caller only, who must log it as late, and to none once it has settled.
    [[nodiscard]] bool mark_late(uint64_t frame, std::string area);
    // Returns true to the first caller only, who must schedule the build.
    [[nodiscard]] bool mark_prioritized() { return !m_is_prioritized.exchange(true); }

    void set_name(std::string name);
    [[nodiscard]] std::string name();
    template <class Use> auto with_lateness(Use use) {
        const std::lock_guard lock{m_mutex};
        return use(m_lateness);
    }

    // Returns true to the first caller only, who may call optimise(), and only for a fast link.
    [[nodiscard]] virtual bool claim_optimising() = 0;
    // Compiles its optimised form and stores that for the next play. What a bind gives stays the same.
    virtual void optimise() = 0;

private:
    friend class UseTracker;
    enum class State { declared, ready, failed };

    // Each step returns none if it needs more effort, and throws if it fails.
    virtual std::optional<Cause> translate(Effort effort, Facts& facts) = 0;
    virtual std::optional<Cause> build(Effort effort) = 0;
    // Returns false if build() has compiled only what was built ahead, on a driver that keeps no compiled code.
    [[nodiscard]] virtual bool was_compile_avoidable() const { return true; }

    [[nodiscard]] bool has_reached(Goal goal) const { return settled() || (goal == Goal::translated && m_translated); }
    void take_steps(Effort effort, Goal goal);
    void settle(State state, Cause cause);

    std::atomic<State> m_state = State::declared;
    std::atomic<uint32_t> m_noted_in_visit = 0; // This and the next two are for UseTracker.
    std::atomic<bool> m_is_noted = false;
    Pipeline* m_next_noted = nullptr;

    Observers& m_observers;
    const Hash m_declaration;
    std::atomic<bool> m_translated = false;
    std::atomic<bool> m_is_prioritized = false;
    Facts m_facts;
    std::exception_ptr m_failure;

    std::mutex m_mutex;
    std::condition_variable m_advanced;
    bool m_is_advancing = false;
    std::optional<Clock::time_point> m_late_since;
    Lateness m_lateness;
};

} // namespace preheat::frame
