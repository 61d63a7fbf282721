#include "host/core/platform/windows/process.hpp"

#include "host/core/base/format.hpp"

#include <memory>

namespace preheat::platform {
namespace {

// The system category's texts are in the user's code page, and ours are UTF-8.
[[noreturn]] void fail_to_start(DWORD cause = GetLastError()) {
    static const struct : std::error_category {
        [[nodiscard]] const char* name() const noexcept override { return "windows"; }
        [[nodiscard]] std::string message(int code) const override { return error_text(code); }
    } category;
    throw std::system_error{static_cast<int>(cause), category};
}

// As the C library takes a command line apart: only before a quote does a backslash have a meaning.
std::string quoted(const std::string& argument) {
    if (!argument.empty() && argument.find_first_of(" \t\n\v\"") == std::string::npos) {
        return argument;
    }
    std::string text = "\"";
    size_t backslashes = 0;
    for (const char letter : argument) {
        text.append(letter == '"' ? backslashes + 1 : 0, '\\').push_back(letter);
        backslashes = letter == '\\' ? backslashes + 1 : 0;
    }
    return text.append(backslashes, '\\') + '"';
}

std::wstring command_line_of(const std::vector<std::string>& arguments) {
    std::string line;
    for (const std::string& argument : arguments) {
        line.append(line.empty() ? "" : " ").append(quoted(argument));
    }
    return widen(line);
}

std::wstring block_of(const Environment& environment) {
    std::wstring block;
    for (const auto& [name, value] : environment) {
        block.append(name).append(L"=").append(value).push_back(L'\0');
    }
    return block + L'\0';
}

Handle make_job() {
    Handle job{CreateJobObjectW(nullptr, nullptr)};
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
    // With the second, a crash opens no dialogue box.
    limits.BasicLimitInformation.LimitFlags =
        JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
    if (!job || !SetInformationJobObject(job.get(), JobObjectExtendedLimitInformation, &limits, sizeof limits)) {
        fail_to_start();
    }
    return job;
}

// Names the handles that one process inherits. Without it, it would get those of every other that is being started.
class HandleList {
public:
    explicit HandleList(const Start& start) : m_handles(start.inherited) {
        for (HANDLE handle : m_handles) {
            SetHandleInformation(handle, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
        }
        // Copies, since the list takes no handle twice.
        for (size_t i = 0; i != standard.size(); ++i) {
            if (HANDLE copy = nullptr; start.standard[i] != nullptr && start.standard[i] != INVALID_HANDLE_VALUE &&
                                       DuplicateHandle(GetCurrentProcess(), start.standard[i], GetCurrentProcess(),
                                                       &copy, 0, TRUE, DUPLICATE_SAME_ACCESS)) {
                standard[i] = Handle{copy};
                m_handles.push_back(copy);
            }
        }
        SIZE_T size = 0;
        InitializeProcThreadAttributeList(nullptr, 1, 0, &size);
        m_memory.resize(size);
        if (!InitializeProcThreadAttributeList(get(), 1, 0, &size) ||
            (!is_empty() && !UpdateProcThreadAttribute(get(), 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST, m_handles.data(),
                                                       m_handles.size() * sizeof(HANDLE), nullptr, nullptr))) {
            fail_to_start();
        }
    }
    ~HandleList() { DeleteProcThreadAttributeList(get()); }

    [[nodiscard]] bool is_empty() const { return m_handles.empty(); }
    LPPROC_THREAD_ATTRIBUTE_LIST get() { return reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(m_memory.data()); }

    std::array<Handle, 3> standard;

private:
    std::vector<HANDLE> m_handles;
    std::vector<std::byte> m_memory;
};

} // namespace

bool NameOrder::operator()(const std::wstring& one, const std::wstring& other) const {
    return CompareStringOrdinal(one.c_str(), -1, other.c_str(), -1, TRUE) == CSTR_LESS_THAN;
}

Environment own_environment() {
    const std::unique_ptr<wchar_t, decltype(&FreeEnvironmentStringsW)> block{GetEnvironmentStringsW(),
                                                                             FreeEnvironmentStringsW};
    Environment environment;
    for (std::wstring_view entry = block.get(); !entry.empty(); entry = entry.data() + entry.size() + 1) {
        // Those that hold each drive's folder start with '='.
        const size_t sign = entry.find(L'=', 1);
        environment.emplace(entry.substr(0, sign), entry.substr(sign + 1));
    }
    return environment;
}

Process::Process(const Start& start) : m_job(start.in_job ? make_job() : Handle{}) {
    HandleList handles{start};
    STARTUPINFOEXW startup{.StartupInfo = {.cb = sizeof startup,
                                           .dwFlags = STARTF_USESTDHANDLES,
                                           .hStdInput = handles.standard[0].get(),
                                           .hStdOutput = handles.standard[1].get(),
                                           .hStdError = handles.standard[2].get()},
                           .lpAttributeList = handles.get()};
    PROCESS_INFORMATION started{};
    // It is held until it is in the job, so that nothing that it starts is outside.
    if (!CreateProcessW(start.program.empty() ? nullptr : start.program.c_str(),
                        command_line_of(start.arguments).data(), nullptr, nullptr, !handles.is_empty(),
                        start.flags | CREATE_SUSPENDED | CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT,
                        block_of(start.environment).data(), start.folder.empty() ? nullptr : start.folder.c_str(),
                        &startup.StartupInfo, &started)) {
        fail_to_start();
    }
    m_process = Handle{started.hProcess};
    const Handle thread{started.hThread};
    if (m_job && !AssignProcessToJobObject(m_job.get(), m_process.get())) {
        const DWORD cause = GetLastError();
        TerminateProcess(m_process.get(), killed);
        fail_to_start(cause);
    }
    ResumeThread(thread.get());
}

Process::~Process() {
    if (m_job) {
        kill();
    }
}

std::optional<DWORD> Process::wait_for(DWORD patience_ms) const {
    DWORD code = 0;
    return WaitForSingleObject(handle(), patience_ms) == WAIT_OBJECT_0 && GetExitCodeProcess(handle(), &code)
               ? std::optional{code}
               : std::nullopt;
}

void Process::kill() const {
    TerminateJobObject(m_job.get(), killed);
    WaitForSingleObject(handle(), INFINITE);
    // Until the others have gone too, their files cannot be moved.
    JOBOBJECT_BASIC_ACCOUNTING_INFORMATION job{};
    while (QueryInformationJobObject(m_job.get(), JobObjectBasicAccountingInformation, &job, sizeof job, nullptr) &&
           job.ActiveProcesses != 0) {
        Sleep(1);
    }
}

std::string ending_text(DWORD exit_code) {
    return exit_code >= 0x8000'0000 ? format("exception 0x{:08X}", exit_code) : format("exit status {}", exit_code);
}

} // namespace preheat::platform
