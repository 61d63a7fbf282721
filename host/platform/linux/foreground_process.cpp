#include "host/platform/foreground_process.hpp"

#include "host/platform/terminal.hpp"
#include "host/platform/this_process.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>

namespace preheat::platform {
namespace {

std::atomic<pid_t> child = 0;
std::atomic<int> early_signal = 0; // One that came as the child was being started.

std::vector<char*> pointers_to(std::vector<std::string>& words) {
    std::vector<char*> pointers(words.size() + 1);
    std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
    return pointers;
}

void deliver_early_signal() {
    if (const pid_t running = child; running != 0) {
        if (const int signal = early_signal.exchange(0); signal != 0) {
            kill(running, signal);
        }
    }
}

void pass_on_signals() {
    struct sigaction action {};
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    action.sa_sigaction = [](int signal, siginfo_t* sender, void*) {
        const int error = errno;
        if (const pid_t running = child; running == 0) {
            early_signal = signal;
            deliver_early_signal();
        } else if (sender->si_code != SI_KERNEL || (signal == SIGHUP && getsid(0) == getpid())) {
            // What the terminal sends reaches the child by itself, but only the session's leader hears of a hang-up.
            kill(running, signal);
        }
        errno = error;
    };
    for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2}) {
        // The child inherits only that a signal is ignored.
        if (struct sigaction before{}; sigaction(signal, nullptr, &before) == 0 && before.sa_handler != SIG_IGN) {
            sigaction(signal, &action, nullptr);
        }
    }
    if (interrupted()) {
        early_signal = SIGTERM;
    }
}

int wait_for_status(pid_t process) {
    int status = 0;
    while (waitpid(process, &status, 0) < 0 && errno == EINTR) {
    }
    child = 0;
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

} // namespace

ForegroundProcess::ForegroundProcess(const std::vector<std::string>& command,
                                     const std::map<std::string, std::string>& variables) {
    std::vector<std::string> environment;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        if (const std::string ours = *entry; !variables.contains(ours.substr(0, ours.find('=')))) {
            environment.push_back(ours);
        }
    }
    for (const auto& [name, value] : variables) {
        environment.emplace_back(name).append("=").append(value);
    }
    std::vector<std::string> arguments = command;
    pass_on_signals();
    // While this is ignored, the system throws a child's status away.
    signal(SIGCHLD, SIG_DFL);
    pid_t started = 0;
    if (const int error = posix_spawnp(&started, arguments.front().c_str(), nullptr, nullptr,
                                       pointers_to(arguments).data(), pointers_to(environment).data())) {
        throw std::system_error{error, std::generic_category(), command.front() + ": cannot be started"};
    }
    child = started;
    deliver_early_signal();
    // On the thread that waits, ThreadSanitizer would put a signal's handler off until the child has ended.
    without_signals([&] { m_status = std::async(std::launch::async, wait_for_status, started); });
}

} // namespace preheat::platform
