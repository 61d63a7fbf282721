#include "host/core/platform/this_process.hpp"

#include "host/core/platform/linux/system.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <clocale>
#include <cstdlib>

namespace preheat::platform {

std::vector<std::string> own_arguments() {
    std::vector<std::string> arguments;
    std::istringstream list = system_file("/proc/self/cmdline");
    for (std::string argument; std::getline(list, argument, '\0');) {
        arguments.push_back(argument);
    }
    return arguments;
}

std::map<std::string, std::string> own_variables() {
    std::map<std::string, std::string> variables;
    // clearenv() leaves a null pointer.
    for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
        const std::string_view assignment = *entry;
        if (const size_t sign = assignment.find('='); sign != std::string_view::npos) {
            variables.emplace(assignment.substr(0, sign), assignment.substr(sign + 1));
        }
    }
    return variables;
}

void (*global_function(const char* name))() {
    return reinterpret_cast<void (*)()>(dlsym(RTLD_DEFAULT, name));
}

void set_variable(const std::string& name, const std::string& value) {
    setenv(name.c_str(), value.c_str(), 1);
}

void run_only_when_idle() {
    // The niceness counts for a driver's thread that leaves the idle class.
    setpriority(PRIO_PROCESS, 0, 19);
    const sched_param no_priority{};
    sched_setscheduler(0, SCHED_IDLE, &no_priority);
    // These are from <linux/ioprio.h>, which in some releases is not valid C++.
    constexpr int ioprio_who_process = 1;
    constexpr int ioprio_class_idle = 3;
    constexpr int ioprio_class_shift = 13;
    syscall(SYS_ioprio_set, ioprio_who_process, 0, ioprio_class_idle << ioprio_class_shift);

    // With autogroups, Linux first shares the processor equally among sessions, whatever their threads' priorities. A
    // game may have a session of its own, as under Wine. So we take one too, and lower its share. The leader of a
    // process group cannot start a session.
    setpgid(0, getpgid(getppid()));
    if (setsid() < 0) {
        setpgid(0, 0);
        return;
    }
    if (const int group = open("/proc/self/autogroup", O_WRONLY | O_CLOEXEC); group >= 0) {
        // The whole system may change only ten of them a second.
        for (int tries = 0; write(group, "19", 2) < 0 && errno == EAGAIN && tries != 20; ++tries) {
            usleep(100'000);
        }
        close(group);
    }
}

void at_exit(void (*step)()) {
    std::atexit(step);
}

// exit() first destroys the thread-local objects of its caller. Those of another thread also end with that thread.
bool at_start_of_exit(void (*step)()) {
    struct Guard {
        void (*step)();
        ~Guard() { step(); }
    };
    if (gettid() == getpid()) {
        thread_local const Guard guard{step};
        return true;
    }
    return false;
}

void after_fork(void (*in_child)()) {
    pthread_atfork(nullptr, nullptr, in_child);
}

void without_signals(const std::function<void()>& step) {
    sigset_t held = all_signals();
    for (const int fault : {SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP}) {
        sigdelset(&held, fault);
    }
    sigset_t before;
    pthread_sigmask(SIG_BLOCK, &held, &before);
    const auto put_back = [](const sigset_t* mask) { pthread_sigmask(SIG_SETMASK, mask, nullptr); };
    const std::unique_ptr<sigset_t, decltype(put_back)> at_the_end{&before, put_back};
    step();
}

std::shared_ptr<void> scoped_utf8_locale() {
    // Where the system has no such locale, uselocale is given null and changes nothing.
    static const auto utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    return {uselocale(utf8), uselocale};
}

} // namespace preheat::platform
