#include "host/platform/foreground_process.hpp"

#include "host/platform/windows/process.hpp"

#include <memory>

namespace preheat::platform {

ForegroundProcess::ForegroundProcess(const std::vector<std::string>& command,
                                     const std::map<std::string, std::string>& variables) {
    // In no job, for a launcher may end before the game that it has started.
    Start start{
        .arguments = command,
        .standard = {GetStdHandle(STD_INPUT_HANDLE), GetStdHandle(STD_OUTPUT_HANDLE), GetStdHandle(STD_ERROR_HANDLE)},
        .in_job = false};
    for (const auto& [name, value] : variables) {
        start.environment[to_utf16(name)] = to_utf16(value);
    }
    // What the console sends reaches the program by itself.
    SetConsoleCtrlHandler([](DWORD event) -> BOOL { return event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT; }, TRUE);
    std::shared_ptr<Process> process;
    try {
        process = std::make_shared<Process>(start);
    } catch (const std::system_error& error) {
        throw std::system_error{error.code(), command.front() + ": cannot be started"};
    }
    m_status =
        std::async(std::launch::async, [process] { return static_cast<int>(process->wait_for(INFINITE).value_or(1)); });
}

} // namespace preheat::platform
