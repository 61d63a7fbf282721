#pragma once
#include "host/core/platform/windows/system.hpp"

#include <array>
#include <map>
#include <optional>
#include <vector>

namespace preheat::platform {

// Windows tells no letter case apart in a variable's name, and wants the variables in this order.
struct NameOrder {
    bool operator()(const std::wstring& one, const std::wstring& other) const;
};
using Environment = std::map<std::wstring, std::wstring, NameOrder>;
Environment own_environment();

struct Start {
    std::filesystem::path program;      // Empty to look for the first argument as a shell would.
    std::vector<std::string> arguments; // From argv[0] on.
    Environment environment = own_environment();
    std::filesystem::path folder;     // Empty for ours.
    std::array<HANDLE, 3> standard{}; // Input, output and error. Null for none.
    std::vector<HANDLE> inherited;    // It gets no other handles. These keep their numbers.
    DWORD flags = 0;                  // As CreateProcess takes them.
    // In a job object, which ends it and all that it has started when the Process or our own process ends.
    bool in_job = true;
};

class Process {
public:
    // Throws a std::system_error, whose text is only the cause.
    explicit Process(const Start& start);
    ~Process();

    [[nodiscard]] HANDLE handle() const { return m_process.get(); }
    // Its exit code. None if it still runs after `patience_ms`.
    [[nodiscard]] std::optional<DWORD> wait_for(DWORD patience_ms) const;
    // Returns when everything in its job has ended.
    void kill() const;

    // The code of one that kill() has ended. A shell shows the same for SIGKILL.
    static constexpr DWORD killed = 137;

private:
    Handle m_job;
    Handle m_process;
};

// "exit status 3", "exception 0xC0000005"
std::string ending_text(DWORD exit_code);

} // namespace preheat::platform
