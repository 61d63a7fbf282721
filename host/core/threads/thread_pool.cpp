#include "host/core/threads/thread_pool.hpp"

#include "host/core/base/error.hpp"
#include "host/core/platform/machine.hpp"

#include <algorithm>
#include <utility>

namespace preheat::threads {

ThreadPool::ThreadPool(Options options) : m_options(std::move(options)) {
    add_thread();
}

ThreadPool::~ThreadPool() {
    close({});
}

// Two cores are left to the game, but one long build must not hold up all others.
ThreadPool::Options ThreadPool::beside_a_game(std::function<void()> on_idle) {
    return {std::max(platform::usable_cores(), 4U) - 2, platform::WorkThread::Priority::as_creator, std::move(on_idle)};
}

void ThreadPool::add_thread() {
    const std::lock_guard threads{m_threads_mutex};
    if (const std::lock_guard lock{m_mutex}; m_closing) {
        return;
    }
    m_threads.emplace_back([this] { work(); }, platform::WorkThread::Options{m_options.thread_priority});
}

void ThreadPool::submit(std::function<void()> task, Priority priority) {
    {
        const std::lock_guard lock{m_mutex};
        if (m_closing) {
            return;
        }
        m_waiting.insert(priority == Priority::frame ? m_waiting.begin() : m_waiting.end(), std::move(task));
        ++m_unfinished;
    }
    m_task_came.notify_one();
}

void ThreadPool::run_here(const std::function<void()>& task) {
    ++m_unfinished;
    task();
    count_ended_task();
}

void ThreadPool::help_with_backlog(size_t most) {
    std::unique_lock lock{m_mutex};
    for (; most != 0 && m_waiting.size() > size_t{2} * m_options.max_threads; --most) {
        std::function<void()> task = std::move(m_waiting.front());
        m_waiting.pop_front();
        lock.unlock();
        std::exchange(task, {})();
        count_ended_task();
        lock.lock();
    }
}

void ThreadPool::count_ended_task() {
    if (--m_unfinished == 0 && m_options.on_idle) {
        m_options.on_idle();
    }
}

void ThreadPool::work() {
    std::unique_lock lock{m_mutex};
    while (true) {
        m_task_came.wait(lock, [&] { return m_closing || !m_waiting.empty(); });
        if (m_closing) {
            return;
        }
        std::function<void()> task = std::move(m_waiting.front());
        m_waiting.pop_front();
        const bool needs_reserve = ++m_busy == m_thread_count && m_thread_count < m_options.max_threads;
        m_thread_count += needs_reserve ? 1 : 0;
        lock.unlock();
        try {
            if (needs_reserve) {
                add_thread();
            }
        } catch (const Error&) {
            // The threads that exist do the work.
        }
        std::exchange(task, {})();
        count_ended_task();
        lock.lock();
        --m_busy;
    }
}

bool ThreadPool::close(platform::Deadline deadline) {
    decltype(m_waiting) dropped;
    {
        const std::lock_guard threads{m_threads_mutex};
        const std::lock_guard lock{m_mutex};
        dropped.swap(m_waiting);
        m_closing = true;
    }
    m_task_came.notify_all();
    return std::ranges::all_of(m_threads, [&](const auto& thread) { return thread.ends_by(deadline); });
}

} // namespace preheat::threads
