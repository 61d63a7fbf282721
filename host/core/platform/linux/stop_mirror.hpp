#pragma once
#include <boost/interprocess/mapped_region.hpp>

#include <csignal>

namespace preheat::platform {

// Keeps this process and a child stopped or running together. A process cannot catch SIGSTOP, and while it is stopped
// it cannot see that its child has been continued. So a third process watches both. [one thread at a time]
class StopMirror {
public:
    // It forks, so there must be no other thread. All signals are blocked.
    explicit StopMirror(pid_t program);
    ~StopMirror();

    // Call it when `signal` has stopped the program. It returns true once either process has been continued, and false
    // at once if a SIGCONT is pending, which a stop would discard.
    [[nodiscard]] bool stop_with_program(int signal) const;
    // Call it for each SIGCONT that we get.
    void pass_on_continue(const siginfo_t& sent) const;

private:
    struct Shared;

    [[noreturn]] void watch(pid_t parent) const;
    void wait_for_watcher() const;

    const pid_t m_program;
    boost::interprocess::mapped_region m_memory;
    Shared* m_shared;
    pid_t m_watcher = -1;
};

// Even if the signal is blocked, ignored or caught.
void raise_with_default_action(int signal);

} // namespace preheat::platform
