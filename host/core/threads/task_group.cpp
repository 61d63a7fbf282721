#include "host/core/threads/task_group.hpp"

namespace preheat::threads {

// One of them is running.
constexpr size_t tasks_per_job = 5;

TaskGroup::TaskGroup(unsigned jobs, const std::atomic<bool>& stop)
    : m_jobs(jobs), m_stop(stop), m_pool({.max_threads = jobs}) {}

bool TaskGroup::add(std::function<void()> task) {
    std::unique_lock lock{m_mutex};
    m_task_ended.wait(lock, [&] { return m_unfinished < tasks_per_job * m_jobs; });
    if (m_stop || m_has_failed) {
        return false;
    }
    m_pool.submit([this, task = std::move(task)] { run(task); });
    ++m_unfinished;
    return true;
}

void TaskGroup::finish() {
    std::unique_lock lock{m_mutex};
    m_task_ended.wait(lock, [&] { return m_unfinished == 0; });
    if (m_failure) {
        std::rethrow_exception(m_failure);
    }
}

void TaskGroup::run(const std::function<void()>& task) noexcept {
    try {
        if (!m_stop && !m_has_failed) {
            task();
        }
    } catch (...) {
        if (!m_has_failed.exchange(true)) {
            m_failure = std::current_exception();
        }
    }
    const std::lock_guard lock{m_mutex};
    // Waking the caller of add() for every task would cost more than a small task does.
    if (--m_unfinished <= (tasks_per_job + 1) * m_jobs / 2) {
        m_task_ended.notify_one();
    }
}

} // namespace preheat::threads
