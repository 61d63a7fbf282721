#include "host/core/platform/child_process.hpp"

#include "host/core/base/error.hpp"
#include "host/core/platform/paths.hpp"
#include "host/core/platform/supervised_command.hpp"
#include "host/core/platform/windows/process.hpp"

#include <psapi.h>

#include <algorithm>
#include <sstream>

namespace preheat::platform {
namespace {

namespace fs = std::filesystem;

bool has_suffix(const fs::path& file, const wchar_t* suffix) {
    return _wcsicmp(file.extension().c_str(), suffix) == 0;
}

Environment environment_of(const IsolatedCommand& command) {
    // Without it, a program can use neither sockets nor random numbers.
    Environment environment{{L"SystemRoot", widen(exact_variable("SystemRoot").value_or(""))}};
    for (const std::string& assignment : command.variables) {
        const size_t sign = assignment.find('=');
        environment[widen(assignment.substr(0, sign))] = widen(assignment.substr(sign + 1));
    }
    return environment;
}

Handle opened(const fs::path& path, DWORD access, DWORD disposition) {
    Handle file = open_file(path, access, share_all, disposition);
    if (!file) {
        fail_on(path, "opened");
    }
    return file;
}

} // namespace

struct ChildProcess::Child : Process {
    using Process::Process;
};

ChildProcess::ChildProcess(std::vector<std::string> arguments, size_t channel_count, const VariableChanges& variables,
                           const std::filesystem::path& program) {
    const std::vector<Descriptor> childs_ends = connect(program, arguments, channel_count);
    // A process does not get the priority of the thread that starts it by itself.
    const bool is_low = GetThreadPriority(GetCurrentThread()) < THREAD_PRIORITY_NORMAL;
    Start start{.program = program.empty() ? own_program() : program,
                .arguments = std::move(arguments),
                .standard = {nullptr, GetStdHandle(STD_ERROR_HANDLE), GetStdHandle(STD_ERROR_HANDLE)},
                .flags = CREATE_NEW_PROCESS_GROUP | (is_low ? BELOW_NORMAL_PRIORITY_CLASS : 0U)};
    for (const auto& [name, value] : variables) {
        start.environment.erase(widen(name));
        if (value) {
            start.environment.emplace(widen(name), widen(*value));
        }
    }
    std::ranges::transform(childs_ends, std::back_inserter(start.inherited), handle_of);
    m_child = std::make_unique<Child>(start);
}

ChildProcess::~ChildProcess() = default;

uint64_t ChildProcess::resident_bytes() const {
    PROCESS_MEMORY_COUNTERS memory{};
    K32GetProcessMemoryInfo(m_child->handle(), &memory, sizeof memory);
    return memory.WorkingSetSize;
}

std::chrono::nanoseconds ChildProcess::time_starved() const {
    return {};
}

ChildProcess::Ending ChildProcess::end() {
    const std::lock_guard lock{m_mutex};
    m_child->kill();
    const DWORD code = m_child->wait_for(0).value_or(Process::killed);
    // Ctrl-Break reaches it, unlike Ctrl-C.
    return {ending_text(code), code == Process::killed || code == STATUS_CONTROL_C_EXIT};
}

std::optional<std::string> run_isolated(const IsolatedCommand& command) {
    return run_isolated(command, {});
}

std::optional<std::string> run_isolated(const IsolatedCommand& command, const Supervision& supervision) {
    try {
        // Windows would hand it to cmd.exe, which reads the arguments again as commands.
        if (has_suffix(command.program, L".bat") || has_suffix(command.program, L".cmd")) {
            fail("it is a batch file. Make cmd the tool, and give it the file");
        }
        const Handle input =
            opened(command.standard_input.empty() ? "NUL" : command.standard_input, GENERIC_READ, OPEN_EXISTING);
        const Handle log = opened(command.log, GENERIC_WRITE, CREATE_ALWAYS);
        const Handle output =
            command.standard_output.empty() ? Handle{} : opened(command.standard_output, GENERIC_WRITE, OPEN_ALWAYS);
        SetEndOfFile(output.get());
        const Process process{{.program = command.program,
                               .arguments = command.arguments,
                               .environment = environment_of(command),
                               .folder = fs::path{command.folder}.make_preferred(),
                               .standard = {input.get(), output ? output.get() : log.get(), log.get()},
                               .flags = CREATE_NO_WINDOW}};
        const std::stop_callback kill_at_stop{supervision.stop, [&] { process.kill(); }};
        const auto limit_ms = std::chrono::milliseconds{command.time_limit}.count();
        const auto code = process.wait_for(static_cast<DWORD>(std::min<int64_t>(limit_ms, INFINITE)));
        if (supervision.stop.stop_requested()) {
            return "was stopped from outside";
        }
        if (!code) {
            return format("took longer than {} s", command.time_limit.count());
        }
        return *code == 0 ? std::nullopt : std::optional{"ended with " + ending_text(*code)};
    } catch (const std::runtime_error& error) {
        return format("could not start {}: {}", command.arguments.front(), error.what());
    }
}

std::optional<fs::path> find_on_search_path(const std::string& name) {
    const fs::path program = has_suffix(name, L".exe") ? name : name + ".exe";
    std::istringstream folders{exact_variable("PATH").value_or("")};
    for (std::string folder; std::getline(folders, folder, ';');) {
        std::erase(folder, '"');
        if (std::error_code ignored; !folder.empty() && is_regular_file(folder / program, ignored)) {
            return absolute(folder / program);
        }
    }
    return std::nullopt;
}

} // namespace preheat::platform
