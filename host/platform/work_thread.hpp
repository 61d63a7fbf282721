#pragma once
#include <functional>
#include <memory>

namespace preheat::platform {

// A thread for compilers: they recurse deeply, so its stack is large, and nobody should feel them, so its priority
// is low. Processes that it starts inherit that priority.
class WorkThread {
public:
    // `work` must not throw.
    explicit WorkThread(std::function<void()> work);
    WorkThread(const WorkThread&) = delete;
    WorkThread& operator=(const WorkThread&) = delete;
    // Waits for `work` to return.
    ~WorkThread();

private:
    struct State;
    std::unique_ptr<State> m_state;
};

} // namespace preheat::platform
