#pragma once
#include "host/core/base/log.hpp"
#include "host/precompile/executors/worker_connection.hpp"

#include <condition_variable>

namespace preheat::precompile {

// Starts and replaces the processes of one worker program, and decides which of them runs a step. [any thread]
//
// Opening a device takes long and much memory, so the jobs are threads of one shared worker. When that dies, each
// step that it was running is tried again alone, in a process of its own, and only one that fails there is blamed.
class WorkerProcesses {
public:
    // The right to run one step, in the shared worker or in one of its own.
    class Slot {
    public:
        // Waits until a job is free. Throws a FatalError after stop().
        Slot(WorkerProcesses& owner, bool alone);
        Slot(const Slot&) = delete;
        Slot& operator=(const Slot&) = delete;
        ~Slot();

        [[nodiscard]] WorkerConnection& worker() const { return *m_worker; }
        [[nodiscard]] bool alone() const { return m_alone; }
        [[nodiscard]] const vulkan::DeviceProfile& device() const { return m_worker->device(channel()); }
        template <class... Reply> [[nodiscard]] Bytes call(ByteView request, const Reply&... reply) const {
            return m_worker->call(channel(), request, reply...);
        }

    private:
        [[nodiscard]] size_t channel() const { return m_alone ? 0 : m_index; }

        WorkerProcesses& m_owner;
        bool m_alone;
        size_t m_index = 0;
        std::shared_ptr<WorkerConnection> m_worker;
    };
    using Step = std::function<Bytes(const Slot& slot)>;

    WorkerProcesses(WorkerConnection::Setup setup, unsigned jobs, uint64_t memory_limit_bytes, const Log& log);

    // `who` is blamed for a crash. With `distrust_failure`, an Error too must come again in a fresh process.
    Bytes run(const char* who, const Step& step, bool distrust_failure = false);
    // No later step runs in `worker`.
    void retire(const WorkerConnection& worker, bool short_of_memory);
    [[nodiscard]] bool is_stopped();

    // These are described in WorkerPool and Executor.
    void release_if_idle();
    void run_only_when_idle();
    void release();
    void stop();

private:
    void check_memory();

    const WorkerConnection::Setup m_setup;
    const unsigned m_jobs;
    const uint64_t m_memory_limit_bytes;
    const Log& m_log;

    std::mutex m_mutex;
    std::condition_variable m_slot_freed;
    std::optional<WorkerConnection::Setup> m_idle_setup; // Once it is set, it replaces m_setup.
    std::shared_ptr<WorkerConnection> m_shared;
    // Each slot is a channel. This is the worker that it is using, or null if it is free.
    std::vector<std::shared_ptr<WorkerConnection>> m_slots;
    unsigned m_allowed;      // How many slots may be in use at once.
    bool m_draining = false; // No new worker starts until the one that is too large has ended.
    bool m_stopped = false;
    bool m_has_worked = false;
};

} // namespace preheat::precompile
