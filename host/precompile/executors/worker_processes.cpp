#include "host/precompile/executors/worker_processes.hpp"

#include "host/core/base/error.hpp"
#include "host/precompile/executors/worker.hpp"

#include <algorithm>
#include <utility>

namespace preheat::precompile {

using Lost = WorkerConnection::Lost;

// A driver keeps a copy of all that it has compiled for as long as its process lives. Replacing the worker after
// this much keeps the memory of a run the same however large the game is.
constexpr uint64_t max_driver_data_of_a_worker = 64 << 20;
constexpr unsigned max_starved_tries = 3;

WorkerProcesses::Slot::Slot(WorkerProcesses& owner, bool alone) : m_owner(owner), m_alone(alone) {
    std::unique_lock lock{owner.m_mutex};
    owner.check_memory();
    owner.m_slot_freed.wait(lock, [&] {
        const auto taken = owner.m_slots.size() - static_cast<size_t>(std::ranges::count(owner.m_slots, nullptr));
        return owner.m_stopped || taken < (owner.m_draining ? 1 : owner.m_allowed);
    });
    if (owner.m_stopped) {
        throw FatalError{"stopped"};
    }
    owner.m_draining = false;
    owner.m_has_worked = true;
    const WorkerConnection::Setup& setup = owner.m_idle_setup ? *owner.m_idle_setup : owner.m_setup;
    if (!alone && !owner.m_shared) {
        owner.m_shared = std::make_shared<WorkerConnection>(setup, owner.m_jobs);
    }
    m_worker = alone ? std::make_shared<WorkerConnection>(setup, 1) : owner.m_shared;
    m_index = static_cast<size_t>(std::ranges::find(owner.m_slots, nullptr) - owner.m_slots.begin());
    owner.m_slots[m_index] = m_worker;
}

WorkerProcesses::Slot::~Slot() {
    const std::lock_guard lock{m_owner.m_mutex};
    m_owner.m_slots[m_index] = nullptr;
    m_owner.m_slot_freed.notify_all();
}

WorkerProcesses::WorkerProcesses(WorkerConnection::Setup setup, unsigned jobs, uint64_t memory_limit_bytes,
                                 const Log& log)
    : m_setup(std::move(setup)), m_jobs(jobs), m_memory_limit_bytes(memory_limit_bytes), m_log(log), m_slots(jobs),
      m_allowed(jobs) {}

void WorkerProcesses::check_memory() {
    if (!m_shared) {
        return;
    }
    const uint64_t bytes = m_shared->resident_bytes();
    if (bytes > m_memory_limit_bytes) {
        m_allowed = std::max(m_allowed / 2, 1U);
        m_log.info("a worker took {} MiB, past the memory limit; going on with a new one and {} jobs", bytes >> 20,
                   m_allowed);
    }
    if (bytes > m_memory_limit_bytes || m_shared->driver_data_bytes > max_driver_data_of_a_worker) {
        m_shared = nullptr;
        m_draining = true;
    }
}

void WorkerProcesses::retire(const WorkerConnection& worker, bool short_of_memory) {
    const std::lock_guard lock{m_mutex};
    if (m_shared.get() == &worker) {
        m_shared = nullptr;
        m_allowed = short_of_memory ? std::max(m_allowed / 2, 1U) : m_allowed;
    }
}

void WorkerProcesses::release_if_idle() {
    const std::lock_guard lock{m_mutex};
    if (!std::exchange(m_has_worked, false) && std::ranges::count(m_slots, nullptr) == std::ssize(m_slots)) {
        m_shared = nullptr;
    }
}

void WorkerProcesses::run_only_when_idle() {
    const std::lock_guard lock{m_mutex};
    if (!m_idle_setup) {
        WorkerConnection::Setup& setup = m_idle_setup.emplace(m_setup);
        setup.arguments.emplace_back(idle_worker_flag);
        setup.is_idle_only = true;
        m_shared = nullptr;
    }
}

void WorkerProcesses::release() {
    const std::lock_guard lock{m_mutex};
    m_shared = nullptr;
}

void WorkerProcesses::stop() {
    const std::lock_guard lock{m_mutex};
    m_stopped = true;
    for (const auto& worker : m_slots) {
        if (worker) {
            worker->end();
        }
    }
    m_slot_freed.notify_all();
}

bool WorkerProcesses::is_stopped() {
    const std::lock_guard lock{m_mutex};
    return m_stopped;
}

Bytes WorkerProcesses::run(const char* who, const Step& step, bool distrust_failure) {
    unsigned starved_tries = 0;
    for (bool alone = false;;) {
        const Slot slot{*this, alone};
        try {
            return step(slot);
        } catch (const Lost& lost) {
            // A kill that was not ours is most likely the system's, for want of memory.
            retire(slot.worker(), lost.cause == Lost::killed);
            if (lost.cause == Lost::ended_by_us) {
                continue;
            }
            if (lost.cause == Lost::starved && ++starved_tries == max_starved_tries) {
                throw FatalError{"other programs leave the workers too little processor time"};
            }
            if (alone && lost.cause != Lost::starved) {
                throw GivenUp{format("{} {}", who, lost.text)};
            }
            m_log.debug("a worker {}; trying its item alone", lost.text);
        } catch (const Error&) {
            if (alone || !distrust_failure) {
                throw;
            }
            retire(slot.worker(), false);
        }
        alone = true;
    }
}

} // namespace preheat::precompile
