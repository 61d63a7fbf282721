// What the tests' support needs of Windows.
#include "host/core/platform/file_changes.hpp"
#include "host/core/platform/paths.hpp"
#include "host/core/platform/windows/process.hpp"
#include "tests/support/cores.hpp"
#include "tests/support/lavapipe.hpp"
#include "tests/support/windows/modules.hpp"

#include <tlhelp32.h>

#include <bit>
#include <random>

namespace preheat::test {

namespace fs = std::filesystem;

// Those that came from Linux are for its loader, and name files that Windows' cannot load.
const int forgotten = [] {
    for (const wchar_t* name : {L"VK_DRIVER_FILES", L"VK_INSTANCE_LAYERS"}) {
        _wputenv_s(name, L"");
    }
    return 0;
}();

struct Process::Child : platform::Process {
    using Process::Process;
};

Process::Process(const Command& command, const Variables& variables) {
    const auto open = [&](const char* name) {
        return platform::open_file(m_output / name, GENERIC_WRITE, platform::share_all, CREATE_NEW);
    };
    const platform::Handle out = open("out");
    const platform::Handle err = open("err");
    platform::Start start{.arguments = {command.begin(), command.end()}, .standard = {nullptr, out.get(), err.get()}};
    for (const auto& [name, value] : variables) {
        start.environment[platform::widen(name)] = platform::widen(value);
    }
    m_child = std::make_unique<Child>(start);
}

Process::~Process() = default;

int Process::id() const {
    return static_cast<int>(GetProcessId(m_child->handle()));
}

Outcome Process::wait() {
    const auto status = static_cast<int>(m_child->wait_for(INFINITE).value_or(0));
    return {status, read_file(m_output / "out"), err_so_far()};
}

fs::path build_folder() {
    return platform::own_program().parent_path().parent_path().parent_path();
}

// No single code page has these letters, so a name that passes through one is not found.
TempFolder::TempFolder()
    : m_path(fs::temp_directory_path() / ("preheat-test-é-ж-字-" + std::to_string(std::random_device{}()))) {
    platform::make_folders(m_path);
}

std::vector<int> children_of(int process) {
    const platform::Handle list{CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0)};
    std::vector<int> children;
    PROCESSENTRY32W entry{.dwSize = sizeof entry};
    for (bool more = Process32FirstW(list.get(), &entry); more; more = Process32NextW(list.get(), &entry)) {
        if (entry.th32ParentProcessID == static_cast<DWORD>(process)) {
            children.push_back(static_cast<int>(entry.th32ProcessID));
        }
    }
    return children;
}

void keep_two_cores() {
    DWORD_PTR cores = 0;
    DWORD_PTR all = 0;
    GetProcessAffinityMask(GetCurrentProcess(), &cores, &all);
    while (std::popcount(cores) > 2) {
        cores -= std::bit_floor(cores);
    }
    SetProcessAffinityMask(GetCurrentProcess(), cores);
}

int modules_ending_in(const char* end) {
    const platform::Handle list{CreateToolhelp32Snapshot(TH32CS_SNAPMODULE, 0)};
    int count = 0;
    MODULEENTRY32W entry{.dwSize = sizeof entry};
    for (bool more = Module32FirstW(list.get(), &entry); more; more = Module32NextW(list.get(), &entry)) {
        count += platform::narrow(entry.szModule).ends_with(end) ? 1 : 0;
    }
    return count;
}

bool is_running(int process) {
    const platform::Handle handle{OpenProcess(SYNCHRONIZE, FALSE, process)};
    return handle && WaitForSingleObject(handle.get(), 0) == WAIT_TIMEOUT;
}

// These are for Khronos' loader beside the programs. Its driver is Wine's, which hands each call to Linux's loader, and
// packaging/windows/check gives that one lavapipe and the validation layer.
Variables checked_lavapipe(const fs::path& layer_log) {
    return {{"VK_LAYER_PATH", (build_folder() / "tests/lib/layers").make_preferred()},
            {"VK_INSTANCE_LAYERS", "VK_LAYER_PREHEAT_test"},
            {"TEST_LAYER_LOG", layer_log}};
}

} // namespace preheat::test
