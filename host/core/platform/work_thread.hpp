#pragma once
#include <chrono>
#include <functional>
#include <memory>

namespace preheat::platform {

using Deadline = std::chrono::steady_clock::time_point;

// A thread with a chosen priority and stack size, whose end can be awaited with a deadline.
class WorkThread {
public:
    // A ChildProcess that it starts inherits its priority. On Linux all threads and processes do.
    // `batch` has the creator's share of the processor, but on Linux it preempts no thread when it wakes.
    enum class Priority { low, batch, as_creator };
    // Compilers recurse deeply. A thread that never calls one saves address space, which a 32-bit game is short of.
    enum class Stack : size_t { ordinary = 1 << 20, for_compilers = 64 << 20 };
    struct Options {
        Priority priority = Priority::low;
        Stack stack = Stack::for_compilers;
    };

    // `work` must not throw.
    explicit WorkThread(std::function<void()> work) : WorkThread(std::move(work), Options{}) {}
    WorkThread(std::function<void()> work, Options options);
    // Waits for `work` to return.
    ~WorkThread();

    // Waits for that until `deadline`, and tells whether it has come.
    [[nodiscard]] bool ends_by(Deadline deadline) const;

private:
    struct State;
    std::unique_ptr<State> m_state;
};

} // namespace preheat::platform
