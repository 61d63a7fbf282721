#include "host/core/platform/foreground_process.hpp"

#include "host/core/platform/windows/process.hpp"

#include <atomic>
#include <cstdlib>
#include <thread>

namespace preheat::platform {
namespace {

constexpr int status_interrupted = 1;

std::atomic<bool> console_has_interrupted = false;

// What the console sends reaches the program by itself.
BOOL WINAPI note_interrupt(DWORD event) {
    console_has_interrupted = true;
    // When the window is closed, Windows ends us as soon as this returns, or else after five seconds.
    if (event == CTRL_CLOSE_EVENT) {
        Sleep(INFINITE);
    }
    return TRUE;
}

} // namespace

struct ForegroundProcess::State {
    std::vector<std::string> command;
    Options options;
    std::unique_ptr<Process> process;
    int status = status_interrupted;
};

ForegroundProcess::ForegroundProcess(std::vector<std::string> command, const Options& options)
    : m_state(new State{std::move(command), options}) {
    SetConsoleCtrlHandler(note_interrupt, TRUE);
}

ForegroundProcess::~ForegroundProcess() = default;

bool ForegroundProcess::was_interrupted() const {
    return console_has_interrupted;
}

void ForegroundProcess::start(const std::map<std::string, std::string>& variables) {
    // In no job, for a launcher may end before the game that it has started.
    Start start{
        .arguments = m_state->command,
        .standard = {GetStdHandle(STD_INPUT_HANDLE), GetStdHandle(STD_OUTPUT_HANDLE), GetStdHandle(STD_ERROR_HANDLE)},
        .in_job = false};
    for (const auto& [name, value] : variables) {
        start.environment[widen(name)] = widen(value);
    }
    try {
        m_state->process = std::make_unique<Process>(start);
    } catch (const std::system_error& error) {
        const int cause = error.code().value();
        const bool is_missing = cause == ERROR_FILE_NOT_FOUND || cause == ERROR_PATH_NOT_FOUND;
        m_state->status = is_missing ? status_not_found : status_not_executable;
        throw std::system_error{error.code(), m_state->command.front() + ": cannot be started"};
    }
}

int ForegroundProcess::wait() {
    if (m_state->process) {
        m_state->status = static_cast<int>(m_state->process->wait_for(INFINITE).value_or(1));
    }
    if (!m_state->options.we_print_output) {
        std::thread{[limit = m_state->options.exit_limit, status = m_state->status] {
            std::this_thread::sleep_for(limit);
            TerminateProcess(GetCurrentProcess(), static_cast<UINT>(status));
        }}.detach();
    }
    return m_state->status;
}

void ForegroundProcess::end_likewise() {
    std::exit(m_state->status);
}

} // namespace preheat::platform
