#pragma once
#include "host/core/base/error.hpp"
#include "host/core/platform/channel.hpp"
#include "host/tools/plugin_check/protocol.hpp"

#include <functional>
#include <mutex>
#include <optional>

namespace preheat::plugin_check {

// A plugin has broken its contract. It ends the rule, and becomes a finding.
struct Violation {
    std::string call;
    std::string text;
};

template <class... Argument>
void expect(bool holds, const char* call, fmt::format_string<Argument...> pattern, Argument&&... arguments) {
    if (!holds) {
        throw Violation{call, format_with(pattern, fmt::make_format_args(arguments...))};
    }
}

// Turns an Error from `work`, by which the host refuses what a plugin gave it, into a Violation.
void as_violation(const char* call, const std::function<void()>& work);

// Takes what a plugin writes. It stops growing at a limit, so that an endless writer is found as a hang.
class Sink {
public:
    Sink();
    Sink(const Sink&) = delete;
    Sink& operator=(const Sink&) = delete;

    Bytes bytes;
    const preheat_sink abi;
};

struct Outcome {
    preheat_status status = PREHEAT_OK;
    std::string message;

    [[nodiscard]] bool ok() const { return status == PREHEAT_OK; }
};

// Reports from the child process. The command learns of each call beforehand, so it can name one that never returns.
class Probe {
public:
    using Fallible = std::function<preheat_status(const preheat_sink* error)>;

    explicit Probe(const platform::Channel& parent) : m_parent(parent) {}

    // Returns whether `work` ended without a Violation.
    bool rule(const char* name, const std::function<void()>& work);

    // An exception from the plugin is a Violation. [any thread]
    void call(const char* name, const std::function<void()>& work);
    // A failure without a message is a Violation too. [any thread]
    Outcome attempt(const char* name, const Fallible& work);
    // Here any failure is a Violation. [any thread]
    void require(const char* name, const Fallible& work);

    void finding(const Violation& violation);
    void unchecked(const std::string& text);
    void send(ByteView message);
    // Ends the process at once, as a kill would. With a state to carry, there is another pass.
    [[noreturn]] void leave(const std::optional<Bytes>& carried_state);

private:
    void note_call(const char* name, bool begins);

    const platform::Channel& m_parent;
    std::mutex m_mutex;
    std::vector<std::string> m_calls;
};

// Starts them together, each with its number, and waits for all. The first exception passes through.
void on_threads(unsigned count, const std::function<void(unsigned)>& work);
inline constexpr unsigned thread_count = 4;

// Returns pseudo-random bytes that depend only on `seed`.
Bytes noise(size_t size, uint32_t seed);

} // namespace preheat::plugin_check
