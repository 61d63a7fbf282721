#pragma once
#include <chrono>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace preheat::platform {

// A program that runs in our place, as under `env`. It gets the files, limits and signal settings that we were given,
// and the signals that are sent to us. We stop when it stops, and on Linux it is killed if we are killed.
// [the main thread, once in a process]
class ForegroundProcess {
public:
    struct Options {
        // Otherwise we close our standard output, so that its reader sees when the program closes it.
        bool we_print_output = false;
        // We end this long after the program, as by end_likewise(), whatever blocks us. Not if `we_print_output`.
        std::chrono::seconds exit_limit{};
    };

    static constexpr int status_not_executable = 126;
    static constexpr int status_not_found = 127;

    // Call it before any file is opened or thread is started. `command` is looked for as a shell would.
    ForegroundProcess(std::vector<std::string> command, const Options& options);
    ~ForegroundProcess();

    // Whether a signal such as Ctrl-C has ended it before start().
    [[nodiscard]] bool was_interrupted() const;
    // `variables` are added to ours. Throws a std::system_error, and the status is then one of the two above.
    void start(const std::map<std::string, std::string>& variables);
    // Returns its exit status, or 128 plus the signal that ended it.
    int wait();
    // After wait(), ends this process with the same status or by the same signal. It dumps no core.
    [[noreturn]] void end_likewise();

private:
    struct State;
    std::shared_ptr<State> m_state;
};

} // namespace preheat::platform
