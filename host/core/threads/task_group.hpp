#pragma once
#include "host/core/threads/thread_pool.hpp"

namespace preheat::threads {

// Runs tasks on a pool of low priority, and reports the first failure. [one thread]
class TaskGroup {
public:
    // Once `stop` is true, or a task has thrown, the tasks that have not started are dropped.
    TaskGroup(unsigned jobs, const std::atomic<bool>& stop);

    // Waits while a few tasks for each job are waiting, so that their inputs take little memory. Returns false if the
    // task was dropped.
    bool add(std::function<void()> task);
    // Waits for all tasks, and throws what the first to fail threw.
    void finish();

private:
    void run(const std::function<void()>& task) noexcept;

    const unsigned m_jobs;
    const std::atomic<bool>& m_stop;
    std::atomic<bool> m_has_failed = false;
    std::exception_ptr m_failure; // Only the task that sets m_has_failed writes it.

    std::mutex m_mutex;
    std::condition_variable m_task_ended;
    size_t m_unfinished = 0;
    ThreadPool m_pool; // Its threads end before the other members do.
};

} // namespace preheat::threads
