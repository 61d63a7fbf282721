// Starts other programs. Only the game of `preheat run`, which must find nothing changed, has a ForegroundProcess.
#pragma once
#include "host/core/platform/channel.hpp"

#include <map>
#include <mutex>
#include <optional>
#include <vector>

namespace preheat::platform {

// Changes to the environment that a process would inherit. A variable with no value is unset.
using VariableChanges = std::map<std::string, std::optional<std::string>>;

// A process of Preheat's own, with channels to it. It is out of the terminal's reach, so that Ctrl-C is not
// mistaken for its crash, and what it prints goes to our standard error. [any thread]
class ChildProcess {
public:
    // Appends the descriptor of the child's end of each channel to `arguments`. An empty `program` stands for this one.
    // Throws a std::system_error.
    ChildProcess(std::vector<std::string> arguments, size_t channel_count, const VariableChanges& variables = {},
                 const std::filesystem::path& program = {});
    // Calls end().
    ~ChildProcess();

    [[nodiscard]] const Channel& channel(size_t index) const { return m_channels[index]; }
    [[nodiscard]] uint64_t resident_bytes() const;
    // Returns the longest time that any of its threads has waited for a core in all, or 0 if the system does not say.
    [[nodiscard]] std::chrono::nanoseconds time_starved() const;

    struct Ending {
        std::string text;    // "signal 11 (Segmentation fault)", "exception 0xC0000005", "exit status 3"
        bool killed = false; // By us, by a person, or by the system for want of memory.
    };
    // Kills it if it still runs.
    Ending end();

private:
    struct Child;

    // Makes the channels, completes `arguments` with argv[0] and the child's ends, and returns those ends.
    std::vector<Descriptor> connect(const std::filesystem::path& program, std::vector<std::string>& arguments,
                                    size_t channel_count);

    std::vector<Channel> m_channels;
    std::mutex m_mutex;
    std::unique_ptr<Child> m_child;
};

// All paths are absolute.
struct IsolatedCommand {
    std::filesystem::path program;
    std::vector<std::string> arguments; // From argv[0] on.
    std::vector<std::string> variables; // "NAME=VALUE". It gets no others.
    std::filesystem::path folder;
    std::filesystem::path log;             // Replaced by what it prints.
    std::filesystem::path standard_input;  // Empty for no input.
    std::filesystem::path standard_output; // Empty for the log.
    std::chrono::seconds time_limit{};
};

// Runs a program with nothing of ours: no terminal, open file, signal setting or umask. When it ends, passes its time
// limit, or we are killed, every process that it has started is killed, even one that has left its session.
//
// Returns nothing if it succeeded. Else "ended with exit status 3", "took longer than 600 s", ... [any thread]
std::optional<std::string> run_isolated(const IsolatedCommand& command);

// Returns the program that a shell would run, or nothing.
std::optional<std::filesystem::path> find_on_search_path(const std::string& name);

} // namespace preheat::platform
