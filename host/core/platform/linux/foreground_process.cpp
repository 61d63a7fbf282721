// The program's process is forked at once, while it still has all that our caller gave us, which a later posix_spawn()
// could not restore. It waits for start() to let it exec. We block every signal, and one thread passes them on and
// waits for the program's end.
#include "host/core/platform/foreground_process.hpp"

#include "host/core/base/packing.hpp"
#include "host/core/platform/channel.hpp"
#include "host/core/platform/linux/stop_mirror.hpp"
#include "host/core/platform/linux/system.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <future>
#include <thread>

namespace preheat::platform {
namespace {

using Variables = std::map<std::string, std::string>;

constexpr std::array standard_descriptors{STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO};

// A file of ours must not get the number of a standard one that is closed. The program finds it closed again.
void reserve_standard_descriptors() {
    for (const int descriptor : standard_descriptors) {
        if (fcntl(descriptor, F_GETFD) < 0) {
            open("/dev/null", O_RDWR | O_CLOEXEC);
        }
    }
}

bool is_inherited_pipe(int descriptor) {
    struct stat file {};
    return fcntl(descriptor, F_GETFD) == 0 && fstat(descriptor, &file) == 0 &&
           (S_ISFIFO(file.st_mode) || S_ISSOCK(file.st_mode));
}

// The other end of a pipe must see when the program closes it.
void release_inherited_pipes(bool keep_output) {
    const Descriptor nothing{open("/dev/null", O_RDWR | O_CLOEXEC)};
    std::error_code no_list;
    for (const std::filesystem::path& name : std::filesystem::directory_iterator{"/proc/self/fd", no_list}) {
        const int descriptor = std::stoi(name.filename());
        const bool we_write_to_it = descriptor == STDERR_FILENO || (descriptor == STDOUT_FILENO && keep_output);
        if (!we_write_to_it && is_inherited_pipe(descriptor)) {
            dup2(nothing.number(), descriptor);
        }
    }
}

[[noreturn]] void exec_when_told(const std::vector<std::string>& command, Descriptor& parent) {
    int error = 0;
    try {
        const Channel channel{parent.release()};
        for (const auto& [name, value] : unpack<Variables>(channel.receive())) {
            setenv(name.c_str(), value.c_str(), 1);
        }
        const std::vector<char*> arguments = c_list(command);
        execvp(arguments.front(), arguments.data());
        error = errno;
        channel.send(pack(static_cast<uint32_t>(error)));
    } catch (const std::exception&) {
        // The parent has ended.
    }
    _exit(error == ENOENT ? ForegroundProcess::status_not_found : ForegroundProcess::status_not_executable);
}

// The terminal signals our whole process group, but tells only the session's leader of a hang-up.
bool program_got_it_too(const siginfo_t& sent) {
    if (sent.si_code != SI_KERNEL) {
        return false;
    }
    if (sent.si_signo == SIGHUP) {
        return getsid(0) != getpid();
    }
    return std::ranges::count(std::array{SIGINT, SIGQUIT, SIGTSTP, SIGTTIN, SIGTTOU, SIGWINCH}, sent.si_signo) != 0;
}

void pass_on(const siginfo_t& sent, pid_t program, const StopMirror& stops) {
    const bool is_about_our_child = sent.si_signo == SIGCHLD && sent.si_code > 0;
    if (sent.si_signo == SIGCONT) {
        stops.pass_on_continue(sent);
    } else if (sent.si_code == SI_QUEUE) {
        sigqueue(program, sent.si_signo, sent.si_value);
    } else if (!is_about_our_child && !program_got_it_too(sent)) {
        kill(program, sent.si_signo);
    }
}

// Returns the program's wait status. The SIGPIPE of our own write stays with the thread that wrote.
int pass_on_signals_until_end(pid_t program, const StopMirror& stops) {
    const sigset_t all = all_signals();
    int stop_signal = 0; // Of a stop that we have not followed yet.
    while (true) {
        if (int status = 0; waitpid(program, &status, WNOHANG | WUNTRACED | WCONTINUED) == program) {
            if (WIFEXITED(status) || WIFSIGNALED(status)) {
                return status;
            }
            stop_signal = WIFSTOPPED(status) ? WSTOPSIG(status) : 0;
        }
        if (stop_signal != 0 && stops.stop_with_program(stop_signal)) {
            stop_signal = 0;
        }
        if (siginfo_t sent{}; sigwaitinfo(&all, &sent) > 0) {
            pass_on(sent, program, stops);
        }
    }
}

int shell_status(int wait_status) {
    return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

[[noreturn]] void end_with(int wait_status) {
    if (WIFSIGNALED(wait_status)) {
        // A limit of 0 would not stop a core that the system pipes to a program.
        prctl(PR_SET_DUMPABLE, 0);
        raise_with_default_action(WTERMSIG(wait_status));
    }
    _exit(shell_status(wait_status));
}

} // namespace

struct ForegroundProcess::State {
    std::string name;
    Channel channel;
    pid_t program;
    std::shared_future<int> wait_status;
};

ForegroundProcess::ForegroundProcess(std::vector<std::string> command, const Options& options) {
    reserve_standard_descriptors();
    auto [ours, theirs] = connected_pair();
    const sigset_t all = all_signals();
    sigset_t given_mask;
    pthread_sigmask(SIG_SETMASK, &all, &given_mask);
    // While this is ignored, the system throws a child's status away.
    const sighandler_t given_child_action = signal(SIGCHLD, SIG_DFL);
    const pid_t program = fork();
    if (program < 0) {
        throw std::system_error{errno, std::generic_category(), command.front() + ": cannot be started"};
    }
    if (program == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        ours.close();
        signal(SIGCHLD, given_child_action);
        pthread_sigmask(SIG_SETMASK, &given_mask, nullptr);
        exec_when_told(command, theirs);
    }
    release_inherited_pipes(options.we_print_output);
    // Our other children need the reserved ones too.
    for (const int descriptor : standard_descriptors) {
        fcntl(descriptor, F_SETFD, 0);
    }

    std::promise<int> ended;
    m_state = std::make_shared<State>(State{command.front(), Channel{ours.release()}, program, ended.get_future()});
    std::thread{[=, stops = std::make_unique<StopMirror>(program), ended = std::move(ended)]() mutable {
        const int wait_status = pass_on_signals_until_end(program, *stops);
        stops.reset();
        ended.set_value(wait_status);
        std::this_thread::sleep_for(options.exit_limit);
        if (!options.we_print_output) {
            end_with(wait_status);
        }
        // We wait for the reader of our output, but a signal ends that.
        pthread_sigmask(SIG_SETMASK, &given_mask, nullptr);
        while (true) {
            pause();
        }
    }}.detach();
}

ForegroundProcess::~ForegroundProcess() {
    if (!was_interrupted()) {
        kill(m_state->program, SIGKILL);
    }
    m_state->wait_status.wait();
}

bool ForegroundProcess::was_interrupted() const {
    return m_state->wait_status.wait_for(std::chrono::seconds{0}) == std::future_status::ready;
}

void ForegroundProcess::start(const Variables& variables) try {
    m_state->channel.send(pack(variables));
    const auto error = static_cast<int>(unpack<uint32_t>(m_state->channel.receive()));
    throw std::system_error{error, std::generic_category(), m_state->name + ": cannot be started"};
} catch (const ChannelBroke&) {
    // The exec has closed it, or a signal has ended the process.
}

int ForegroundProcess::wait() {
    return shell_status(m_state->wait_status.get());
}

void ForegroundProcess::end_likewise() {
    end_with(m_state->wait_status.get());
}

} // namespace preheat::platform
