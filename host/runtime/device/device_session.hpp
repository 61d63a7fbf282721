#pragma once
#include "host/core/threads/periodic_task.hpp"
#include "host/precompile/executors/crash_guard.hpp"
#include "host/precompile/scheduled_queue.hpp"
#include "host/runtime/frame/draw_gate.hpp"
#include "host/runtime/frame/play_figures.hpp"

namespace preheat::runtime {

// Play on one device: its frames, the threads that build for them, the counts of its pipelines, and a thread for
// housekeeping. Each front end derives from it, and says how the game's pipelines come to be known. [any thread]
class DeviceSession {
public:
    DeviceSession(const DeviceSession&) = delete;
    DeviceSession& operator=(const DeviceSession&) = delete;
    // The destructor of a derived class must close the session.
    virtual ~DeviceSession() = default;

    [[nodiscard]] frame::DrawGate& frames() { return m_frames; }
    [[nodiscard]] const frame::DrawGate& frames() const { return m_frames; }
    [[nodiscard]] frame::UseTracker& uses() { return m_uses; }
    [[nodiscard]] frame::Observers& observers() { return m_observers; }
    [[nodiscard]] threads::ThreadPool& frame_workers() { return m_frame_workers; }
    [[nodiscard]] uint64_t compiled_live() const { return m_observers.compiled_live; }

    // Counts a pipeline that only had to be loaded or linked, or else one that the driver had to compile.
    void count_built(bool was_ready) { ++(was_ready ? m_ready : m_compiled); }
    // Counts pipelines of which that is not known. They are not recorded.
    void count_unknown(const std::string& reason, uint64_t count);
    // Adds that a pipeline which count_built() is told of is not recorded.
    void count_not_recorded(const std::string& reason, uint64_t count = 1);
    [[nodiscard]] bool has_pipelines() const { return m_ready + m_compiled + m_unknown != 0; }
    [[nodiscard]] frame::PipelineCounts counts() const;

    // Drops the builds that have not started. From then on each draw waits, and builds for itself. Returns whether the
    // threads have ended by `deadline`, and may be called again. It takes no lock, since a signal handler may call
    // exit() on a thread that holds one.
    bool stop_threads(platform::Deadline deadline);

protected:
    // The references outlive this object. With `always_waits`, no draw policy is asked.
    DeviceSession(const plugins::Policies& policies, const Log& log, const Hash& device_key, bool always_waits);

    // A derived class calls this last in its constructor. `queue` and `pool` are its own, and are closed with the
    // session.
    void start_housekeeping(precompile::ScheduledQueue& queue, platform::WorkThread::Priority priority,
                            threads::ThreadPool* pool = nullptr);
    [[nodiscard]] bool is_closing() const { return m_closing; }
    // Returns the item that compiles and stores the optimised form of `pipeline`, unless that is gone by then.
    [[nodiscard]] precompile::ScheduledQueue::Item optimisation_of(frame::Pipeline& pipeline, const Hash& name);

    const Hash m_device_key;

private:
    // It is called ten times a second, and must not call a compiler. What it throws is logged.
    virtual void do_housekeeping() = 0;
    // Returns null while no cache is open.
    [[nodiscard]] virtual precompile::CrashGuard* crash_guard() = 0;

    frame::Observers m_observers;
    frame::UseTracker m_uses;
    precompile::ScheduledQueue* m_queue = nullptr;
    threads::ThreadPool m_frame_workers;
    frame::DrawGate m_frames;
    std::atomic<bool> m_closing = false;

    std::atomic<uint64_t> m_ready = 0;
    std::atomic<uint64_t> m_compiled = 0;
    std::atomic<uint64_t> m_unknown = 0;
    mutable std::mutex m_counting;
    std::map<std::string, uint64_t> m_not_recorded;

    std::optional<threads::PeriodicTask> m_housekeeping;
};

} // namespace preheat::runtime
