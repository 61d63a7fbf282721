#include "host/core/platform/linux/stop_mirror.hpp"

#include "host/core/base/format.hpp"
#include "host/core/platform/linux/system.hpp"

#include <boost/interprocess/anonymous_shared_memory.hpp>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <thread>

namespace preheat::platform {
namespace {

constexpr std::chrono::milliseconds watch_period{100};

// The state follows the program's name, which is in brackets and may hold any character.
bool is_stopped(pid_t process) {
    const std::string line = system_file(format("/proc/{}/stat", process)).str();
    const size_t name_end = line.rfind(')');
    return name_end != std::string::npos && line.compare(name_end, 3, ") T") == 0;
}

} // namespace

// In memory that both processes see. It has no lock, since we may be stopped while we hold one.
struct StopMirror::Shared {
    std::atomic<bool> program_stopped_first = false;
    std::atomic<bool> watcher_is_deciding = false;
};

StopMirror::StopMirror(pid_t program)
    : m_program(program), m_memory(boost::interprocess::anonymous_shared_memory(sizeof(Shared))),
      m_shared(new (m_memory.get_address()) Shared) {
    const pid_t parent = getpid();
    m_watcher = fork();
    if (m_watcher == 0) {
        watch(parent);
    }
}

StopMirror::~StopMirror() {
    if (m_watcher > 0) {
        kill(m_watcher, SIGKILL);
        waitpid(m_watcher, nullptr, 0);
    }
}

void StopMirror::watch(pid_t parent) const {
    closefrom(0);
    // A SIGSTOP for the process group must leave it running.
    setpgid(0, 0);
    prctl(PR_SET_NAME, "stop watcher");
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    while (getppid() == parent) {
        m_shared->watcher_is_deciding = true;
        const bool program_stopped_first = m_shared->program_stopped_first;
        if (is_stopped(parent) && !is_stopped(m_program)) {
            if (program_stopped_first) {
                kill(parent, SIGCONT);
            } else {
                kill(m_program, SIGSTOP);
            }
        }
        m_shared->watcher_is_deciding = false;
        std::this_thread::sleep_for(watch_period);
    }
    _exit(0);
}

// Its signal, which follows from what it has seen earlier, must not come after ours. It may have been killed, though.
void StopMirror::wait_for_watcher() const {
    for (int waited_ms = 0; m_shared->watcher_is_deciding && waited_ms != 1000; ++waited_ms) {
        std::this_thread::sleep_for(std::chrono::milliseconds{1});
    }
}

bool StopMirror::stop_with_program(int signal) const {
    m_shared->program_stopped_first = true;
    wait_for_watcher();
    sigset_t pending;
    sigpending(&pending);
    const bool may_stop = sigismember(&pending, SIGCONT) == 0;
    if (may_stop) {
        raise_with_default_action(signal);
    }
    m_shared->program_stopped_first = false;
    return may_stop;
}

void StopMirror::pass_on_continue(const siginfo_t& sent) const {
    if (sent.si_code != SI_USER || sent.si_pid != m_watcher) {
        wait_for_watcher();
        kill(m_program, SIGCONT);
    }
}

void raise_with_default_action(int signal) {
    std::signal(signal, SIG_DFL);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, signal);
    // Raised first, so that a pending one cannot stop us a second time.
    raise(signal);
    pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
    pthread_sigmask(SIG_BLOCK, &only, nullptr);
}

} // namespace preheat::platform
