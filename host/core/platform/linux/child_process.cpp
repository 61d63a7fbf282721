// Every program is started by spawn(). For an isolated command a reaper process calls it: a process group would not
// catch what has left the group, and nobody would kill it once we are dead. The reaper adopts the program's orphans.
// It shares our memory, because a fork takes longer than many a step, and so it neither allocates nor locks.
#include "host/core/platform/child_process.hpp"

#include "host/core/base/error.hpp"
#include "host/core/platform/linux/system.hpp"
#include "host/core/platform/paths.hpp"
#include "host/core/platform/supervised_command.hpp"
#include "host/core/platform/this_process.hpp"
#include "host/core/platform/work_thread.hpp"

#include <fcntl.h>
#include <sched.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>

namespace preheat::platform {
namespace {

using Clock = std::chrono::steady_clock;

struct Report {
    enum { none, not_started, ended, timed_out } outcome = none;
    int detail = 0; // An error number, or a wait status.
};

// A program's start as posix_spawn() takes it. It points to its caller's strings.
struct Start {
    const char* program = nullptr;
    std::vector<char*> arguments;
    std::vector<char*> variables;
    sigset_t blocked_signals{};
    sigset_t signals_to_reset{};
    const posix_spawn_file_actions_t* file_actions = nullptr;
};

// Starts it in a process group of its own. Returns 0 or an error number.
int spawn(const Start& start, pid_t& child) {
    posix_spawnattr_t settings;
    posix_spawnattr_init(&settings);
    posix_spawnattr_setsigmask(&settings, &start.blocked_signals);
    posix_spawnattr_setsigdefault(&settings, &start.signals_to_reset);
    posix_spawnattr_setflags(&settings, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP);
    for (int tries_left = 100;; --tries_left) {
        const int cause = posix_spawn(&child, start.program, start.file_actions, &settings, start.arguments.data(),
                                      start.variables.data());
        // A program that we have just written is busy until another step's new reaper has closed its files.
        if (cause != ETXTBSY || tries_left == 0) {
            return cause;
        }
        usleep(10'000);
    }
}

std::string ending_text(int wait_status) {
    return WIFSIGNALED(wait_status) ? format("signal {} ({})", WTERMSIG(wait_status), strsignal(WTERMSIG(wait_status)))
                                    : format("exit status {}", WEXITSTATUS(wait_status));
}

std::vector<std::string> assignments_after(VariableChanges variables) {
    for (const auto& [name, value] : own_variables()) {
        variables.try_emplace(name, value);
    }
    std::vector<std::string> assignments;
    for (const auto& [name, value] : variables) {
        if (value) {
            assignments.push_back(format("{}={}", name, *value));
        }
    }
    return assignments;
}

// A channel takes four descriptors, and a command may have several workers, some of which are being replaced.
void allow_descriptors_for(size_t channel_count) {
    if (rlimit limit{}; getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur =
            std::clamp<rlim_t>(std::max<size_t>(4096, 128 * channel_count), limit.rlim_cur, limit.rlim_max);
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

struct ReaperTask {
    const IsolatedCommand& command;
    const Supervision& supervision;
    Start start;
    pid_t parent = getpid();
    Report report;
};

bool set_up_files(const IsolatedCommand& command) {
    closefrom(0);
    umask(022);
    constexpr int replace = O_WRONLY | O_CREAT | O_TRUNC;
    const char* input = command.standard_input.empty() ? "/dev/null" : command.standard_input.c_str();
    const auto& output = command.standard_output.empty() ? command.log : command.standard_output;
    return open(input, O_RDONLY) == STDIN_FILENO && open(output.c_str(), replace, 0666) == STDOUT_FILENO &&
           (command.standard_output.empty() ? dup(STDOUT_FILENO) : open(command.log.c_str(), replace, 0666)) ==
               STDERR_FILENO &&
           chdir(command.folder.c_str()) == 0;
}

Report wait_for(pid_t child, Clock::time_point deadline, const Supervision& supervision) {
    constexpr std::chrono::milliseconds stop_period{100};
    sigset_t awaited;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGCHLD);
    sigaddset(&awaited, SIGTERM);
    Report report;
    while (!supervision.stop.stop_requested()) {
        int status = 0;
        pid_t ended = 0;
        while ((ended = waitpid(-1, &status, WNOHANG)) > 0) {
            report = ended == child ? Report{Report::ended, status} : report;
        }
        if (report.outcome == Report::ended && (ended < 0 || !supervision.waits_for_descendants)) {
            return report;
        }
        const Clock::time_point now = Clock::now();
        if (now >= deadline) {
            return {Report::timed_out};
        }
        const auto wake = supervision.stop.stop_possible() ? std::min(deadline, now + stop_period) : deadline;
        const auto left_ns = std::chrono::nanoseconds{wake - now}.count();
        const timespec left{static_cast<time_t>(left_ns / 1'000'000'000), static_cast<long>(left_ns % 1'000'000'000)};
        if (sigtimedwait(&awaited, nullptr, &left) == SIGTERM) {
            break;
        }
    }
    return {};
}

// Returns whether it could kill any.
bool kill_children() {
    std::array<char, 4096> list{};
    const Descriptor file{open("/proc/thread-self/children", O_RDONLY)};
    const ssize_t size = read(file.number(), list.data(), list.size());
    bool killed = false;
    pid_t child = 0;
    for (ssize_t at = 0; at < size; ++at) {
        if (list[at] != ' ') {
            child = child * 10 + (list[at] - '0');
        } else {
            killed = (child > 0 && kill(child, SIGKILL) == 0) || killed;
            child = 0;
        }
    }
    return killed;
}

// The reaper's main function. It starts with every signal blocked.
int reap(void* context) {
    ReaperTask& task = *static_cast<ReaperTask*>(context);
    signal(SIGCHLD, SIG_DFL);
    // A signal for our terminal, or for all processes of our name, must not end the reaper before it has cleaned up.
    if (task.supervision.only_when_idle) {
        run_only_when_idle(); // This starts a session too.
    } else {
        setsid();
    }
    prctl(PR_SET_NAME, "step reaper");
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() != task.parent) {
        return 0;
    }
    pid_t child = 0;
    if (const int cause = set_up_files(task.command) ? spawn(task.start, child) : errno) {
        task.report = {Report::not_started, cause};
        return 0;
    }
    task.report = wait_for(child, Clock::now() + task.command.time_limit, task.supervision);
    // A child's own children become ours as it dies.
    while (waitpid(-1, nullptr, WNOHANG) >= 0) {
        kill(-child, SIGKILL);
        if (!kill_children()) {
            break;
        }
        waitpid(-1, nullptr, 0);
    }
    return 0;
}

// A child that shares our memory also gets the errno and all other thread-local data of the thread that clones it. So
// that thread leaves them to the reaper until it has ended, as with vfork(): it runs no signal handler, and it waits by
// a bare system call, which cannot fail before that end. CLONE_VFORK itself would keep Ctrl-Z from stopping us.
void run_reaper(ReaperTask& task) {
    sigset_t before;
    const sigset_t all = all_signals();
    pthread_sigmask(SIG_SETMASK, &all, &before);
    alignas(16) std::array<char, 128 << 10> stack;
    if (const pid_t reaper = clone(reap, stack.data() + stack.size(), CLONE_VM | SIGCHLD, &task); reaper < 0) {
        task.report = {Report::not_started, errno};
    } else {
        TEMP_FAILURE_RETRY(syscall(SYS_wait4, reaper, nullptr, 0, nullptr));
    }
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

std::optional<std::string> failure_of(const Report& report, const IsolatedCommand& command) {
    switch (report.outcome) {
    case Report::not_started:
        return format("could not start {}: {}", command.arguments.front(),
                      report.detail == ENOENT ? "it, or the interpreter or loader that it names, is not there"
                                              : error_text(report.detail));
    case Report::timed_out:
        return format("took longer than {} s", command.time_limit.count());
    case Report::ended:
        return report.detail == 0 ? std::nullopt : std::optional{"ended with " + ending_text(report.detail)};
    default:
        return "was stopped from outside";
    }
}

} // namespace

struct ChildProcess::Child {
    pid_t id = 0;
    std::optional<int> wait_status;
};

ChildProcess::ChildProcess(std::vector<std::string> arguments, size_t channel_count, const VariableChanges& variables,
                           const std::filesystem::path& program)
    : m_child(std::make_unique<Child>()) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    const std::unique_ptr<posix_spawn_file_actions_t, int (*)(posix_spawn_file_actions_t*)> actions_owner{
        &actions, posix_spawn_file_actions_destroy};
    if (fcntl(STDERR_FILENO, F_GETFD) >= 0) {
        posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    }
    allow_descriptors_for(channel_count);
    const std::vector<Descriptor> childs_ends = connect(program, arguments, channel_count);
    for (const Descriptor& end : childs_ends) {
        // A copy to the same number only clears the close-on-exec flag.
        posix_spawn_file_actions_adddup2(&actions, end.number(), end.number());
    }

    const std::vector<std::string> assignments = assignments_after(variables);
    Start start{arguments.front().c_str(), c_list(arguments), c_list(assignments), {}, {}, &actions};
    // It may print to the terminal from the background, and it works on if no one reads what it prints.
    sigaddset(&start.blocked_signals, SIGTTOU);
    sigaddset(&start.blocked_signals, SIGPIPE);
    if (const int cause = spawn(start, m_child->id)) {
        throw std::system_error{cause, std::generic_category(), arguments.front() + ": cannot be started"};
    }
    // A crash in a driver is expected, and its core would take gigabytes.
    const rlimit no_core{0, 0};
    prlimit(m_child->id, RLIMIT_CORE, &no_core, nullptr);
}

ChildProcess::~ChildProcess() {
    end();
}

uint64_t ChildProcess::resident_bytes() const {
    uint64_t mapped_pages = 0;
    uint64_t resident_pages = 0;
    system_file(format("/proc/{}/statm", m_child->id)) >> mapped_pages >> resident_pages;
    return resident_pages * static_cast<uint64_t>(sysconf(_SC_PAGESIZE));
}

std::chrono::nanoseconds ChildProcess::time_starved() const {
    int64_t longest_ns = 0;
    std::error_code gone;
    for (std::filesystem::directory_iterator thread{format("/proc/{}/task", m_child->id), gone};
         !gone && thread != std::filesystem::directory_iterator{}; thread.increment(gone)) {
        int64_t running_ns = 0;
        int64_t waiting_ns = 0;
        system_file(thread->path() / "schedstat") >> running_ns >> waiting_ns;
        longest_ns = std::max(longest_ns, waiting_ns);
    }
    return std::chrono::nanoseconds{longest_ns};
}

ChildProcess::Ending ChildProcess::end() {
    const std::lock_guard lock{m_mutex};
    if (!m_child->wait_status) {
        int& status = m_child->wait_status.emplace();
        // A process that is already dying keeps its own status.
        if (waitpid(m_child->id, &status, WNOHANG) == 0) {
            kill(m_child->id, SIGKILL);
            TEMP_FAILURE_RETRY(waitpid(m_child->id, &status, 0));
        }
    }
    const int status = *m_child->wait_status;
    return {ending_text(status), WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL};
}

std::optional<std::string> run_isolated(const IsolatedCommand& command) {
    return run_isolated(command, {});
}

std::optional<std::string> run_isolated(const IsolatedCommand& command, const Supervision& supervision) {
    ReaperTask task{
        command, supervision, {command.program.c_str(), c_list(command.arguments), c_list(command.variables)}};
    sigfillset(&task.start.signals_to_reset);
    if (gettid() != getpid()) {
        run_reaper(task);
    } else {
        // The main thread stays free to take the process's signals.
        const WorkThread thread{[&] { run_reaper(task); },
                                {WorkThread::Priority::as_creator, WorkThread::Stack::ordinary}};
    }
    return failure_of(task.report, command);
}

std::optional<std::filesystem::path> find_on_search_path(const std::string& name) {
    std::istringstream folders{exact_variable("PATH").value_or("")};
    for (std::string folder; std::getline(folders, folder, ':');) {
        const std::filesystem::path file = std::filesystem::path{folder} / name;
        if (std::error_code ignored;
            !folder.empty() && is_regular_file(file, ignored) && access(file.c_str(), X_OK) == 0) {
            return absolute(file);
        }
    }
    return std::nullopt;
}

} // namespace preheat::platform
