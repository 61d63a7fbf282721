#pragma once
#include "host/core/platform/work_thread.hpp"

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>

namespace preheat::threads {

// Where a task joins the queue.
enum class Priority {
    frame,  // At the front, because a draw or a call of the game is waiting for it now.
    normal, // At the back.
};

// Runs tasks on threads whose stacks are large enough for a compiler. Threads are started as they are needed, and one
// is kept in reserve, so that submit() never has to start one. [any thread]
class ThreadPool {
public:
    struct Options {
        unsigned max_threads = 1;
        platform::WorkThread::Priority thread_priority = platform::WorkThread::Priority::low;
        std::function<void()> on_idle; // Optional. It is called whenever the last unfinished task ends.
    };

    explicit ThreadPool(Options options);
    // Drops the tasks that have not started, and waits for the others.
    ~ThreadPool();

    // For the work that a game's frames wait for, at the priority of the game's own threads.
    [[nodiscard]] static Options beside_a_game(std::function<void()> on_idle);

    // A task must not throw.
    void submit(std::function<void()> task, Priority priority = Priority::normal);
    // Runs a task on the calling thread, and counts it as one of the pool's.
    void run_here(const std::function<void()>& task);
    // Runs up to `most` waiting tasks on the calling thread, until only a few are left for each of the pool's threads.
    void help_with_backlog(size_t most);
    // Whether any task is waiting or running. It takes no lock.
    [[nodiscard]] bool is_busy() const { return m_unfinished != 0; }

    // Drops the tasks that have not started, and all later ones. Returns whether the others have ended by `deadline`.
    bool close(platform::Deadline deadline);

private:
    void add_thread();
    void work();
    void count_ended_task();

    const Options m_options;
    std::atomic<size_t> m_unfinished = 0;

    std::mutex m_mutex;
    std::condition_variable m_task_came;
    std::deque<std::function<void()>> m_waiting;
    unsigned m_thread_count = 1;
    unsigned m_busy = 0;
    bool m_closing = false;

    std::mutex m_threads_mutex; // Starting a thread takes too long to do under m_mutex.
    std::deque<platform::WorkThread> m_threads;
};

} // namespace preheat::threads
