#include "host/runtime/device/device_session.hpp"

#include "host/core/base/packing.hpp"
#include "host/core/platform/this_process.hpp"

namespace preheat::runtime {

// The thread polls, because waking it would cost the game a system call.
constexpr std::chrono::milliseconds housekeeping_period{100};

DeviceSession::DeviceSession(const plugins::Policies& policies, const Log& log, const Hash& device_key,
                             bool always_waits)
    : m_device_key(device_key), m_observers{log},
      m_frame_workers(threads::ThreadPool::beside_a_game([this] { m_queue->wake(); })),
      m_frames(policies, m_frame_workers, m_uses, always_waits) {}

void DeviceSession::start_housekeeping(precompile::ScheduledQueue& queue, platform::WorkThread::Priority priority,
                                       threads::ThreadPool* pool) {
    m_queue = &queue;
    const auto tick = [this] {
        try {
            // The scheduler then looks at the machine again.
            m_queue->wake();
            do_housekeeping();
        } catch (const std::exception& error) {
            m_observers.log.info("{}", error.what());
        }
    };
    // This takes locks, so stop_threads() leaves it to the thread. All pools are told before any is waited for.
    const auto close_pools = [this, pool] {
        for (const platform::Deadline deadline : {platform::Deadline{}, platform::Deadline::max()}) {
            m_frame_workers.close(deadline);
            m_queue->close(deadline);
            if (pool != nullptr) {
                pool->close(deadline);
            }
        }
    };
    m_housekeeping.emplace(housekeeping_period, tick,
                           platform::WorkThread::Options{priority, platform::WorkThread::Stack::ordinary}, close_pools);
}

bool DeviceSession::stop_threads(platform::Deadline deadline) {
    m_closing = true;
    return m_housekeeping->close(deadline);
}

precompile::ScheduledQueue::Item DeviceSession::optimisation_of(frame::Pipeline& pipeline, const Hash& name) {
    const auto task = [this, name, wanted = pipeline.weak_from_this()] {
        const auto alive = wanted.lock();
        precompile::CrashGuard* guard = crash_guard();
        try {
            if (alive && guard != nullptr) {
                guard->run(hash_of(m_device_key, name), [&] { alive->optimise(); });
            }
        } catch (const Error& error) {
            fail("an optimised link failed, so the fast one stays: {}", error.what());
        }
    };
    return {{.kind = PREHEAT_WORK_OPTIMISED_LINK, .subject = name}, task};
}

void DeviceSession::count_unknown(const std::string& reason, uint64_t count) {
    m_unknown += count;
    count_not_recorded(reason, count);
}

// Wine must not end a game's thread while it holds the lock, which is needed to save the figures.
void DeviceSession::count_not_recorded(const std::string& reason, uint64_t count) {
    platform::without_signals([&] {
        const std::lock_guard lock{m_counting};
        m_not_recorded[reason] += count;
    });
}

frame::PipelineCounts DeviceSession::counts() const {
    const std::lock_guard lock{m_counting};
    const uint64_t ready = m_ready;
    const uint64_t compiled = m_compiled;
    return {ready + compiled + m_unknown, ready, compiled, m_not_recorded};
}

} // namespace preheat::runtime
