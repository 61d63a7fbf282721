#include "host/tools/plugin_check/check.hpp"

#include "host/core/base/error.hpp"
#include "host/core/base/packing.hpp"
#include "host/core/config/ini.hpp"
#include "host/core/platform/child_process.hpp"
#include "host/core/platform/file_changes.hpp"
#include "host/core/platform/terminal.hpp"
#include "host/shaders/scan/walk.hpp"
#include "host/tools/plugin_check/protocol.hpp"

#include <algorithm>
#include <thread>

namespace preheat::plugin_check {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

// Between calls a child runs the check's code, to which the limit for a plugin's call does not apply.
constexpr std::chrono::seconds between_calls_limit = 120s;

Task task_for(const Request& request, const fs::path& folder) {
    if (std::error_code error; !is_regular_file(request.file, error)) {
        refuse("{}: {}. Name a plugin's file.", request.file.string(), error ? error.message() : "it is not a file");
    }
    Task task{.file = canonical(request.file).string(),
              .folder = folder.string(),
              .ini = absolute(request.ini.empty() ? folder / "empty.ini" : request.ini).string(),
              .overrides = request.overrides};
    if (request.ini.empty()) {
        platform::write_new_file(task.ini, {});
    }
    try {
        config::read_ini(task.ini);
        const scan::Walk walk = scan::walk(request.samples);
        if (!walk.problems.empty()) {
            fail("{}", walk.problems.front());
        }
        for (const fs::path& file : walk.files) {
            task.samples.push_back(absolute(file).string());
        }
    } catch (const Error& error) {
        refuse("{}", error.what());
    }
    if (task.samples.empty() && !request.samples.empty()) {
        refuse("--sample: {} holds no file.", request.samples.front().string());
    }
    return task;
}

// Runs each pass in a child process, and collects its messages into a report.
class Checker {
public:
    explicit Checker(const Request& request) : m_request(request) {}

    Report run(Task task) {
        run_pass(task);
        for (size_t i = 0; i != m_report.plugins.size(); ++i) {
            m_checked = &m_report.plugins[i];
            std::tie(task.plugin, task.kind) = m_places[i];
            task.pass = 1;
            for (std::optional<Bytes> carried_state = ""; carried_state; ++task.pass) {
                task.carried_state = std::move(*carried_state);
                carried_state = run_pass(task);
            }
        }
        return std::move(m_report);
    }

private:
    // Returns the state for another pass.
    std::optional<Bytes> run_pass(const Task& task) {
        platform::ChildProcess child{m_request.child_arguments, 1};
        // The terminal cannot reach the child, and a plugin that hangs would keep us waiting.
        const std::jthread interrupt_watcher{[&](const std::stop_token& stop) {
            for (; !stop.stop_requested(); std::this_thread::sleep_for(10ms)) {
                if (platform::interrupted()) {
                    child.end();
                }
            }
        }};
        m_rule = "load";
        m_call = "load";
        m_in_call = false;
        try {
            child.channel(0).send(pack(task), std::chrono::steady_clock::now() + between_calls_limit);
            while (true) {
                const Bytes bytes = child.channel(0).receive(std::chrono::steady_clock::now() + time_limit());
                Unpacker message{bytes};
                const auto kind = message.get<Message>();
                if (kind == Message::done) {
                    return message.get<std::optional<Bytes>>();
                }
                take(kind, message);
            }
        } catch (const platform::ChannelBroke& broke) {
            if (platform::interrupted()) {
                throw Error{"the check was stopped.", PREHEAT_STOPPED};
            }
            const std::string ending = child.end().text;
            add(m_report.findings, m_call,
                format("{}{}. The check went no further.",
                       broke.timed_out ? format("hangs: no answer for {} s", time_limit().count())
                                       : format("crashed with {}", ending),
                       m_in_call ? "" : ", after the call had returned"));
            return std::nullopt;
        }
    }

    void take(Message kind, Unpacker& message) {
        switch (kind) {
        case Message::rule:
            m_rule = message.get<std::string>();
            if (m_checked != nullptr && std::ranges::count(m_checked->rules, m_rule) == 0) {
                m_checked->rules.push_back(m_rule);
            }
            return;
        case Message::calling: {
            const auto calls = message.get<std::string>();
            m_in_call = !calls.empty();
            m_call = m_in_call ? calls : m_call;
            return;
        }
        case Message::finding: {
            const auto call = message.get<std::string>();
            return add(m_report.findings, call, message.get<std::string>());
        }
        case Message::unchecked:
            return add(m_report.unchecked, "", message.get<std::string>());
        case Message::offered:
            m_places.push_back({message.get<uint32_t>(), message.get<uint32_t>()});
            m_report.plugins.push_back(message.get<Checked>());
            return;
        case Message::translated:
            m_checked->translated = message.get<uint32_t>();
            return;
        default:
            const auto status = message.get<preheat_status>();
            throw Error{message.get<std::string>(), status};
        }
    }

    void add(std::vector<Observation>& list, const std::string& call, const std::string& text) const {
        list.push_back({m_checked != nullptr ? m_checked->kind + '.' + m_checked->name : "", m_rule, call, text});
    }

    [[nodiscard]] std::chrono::seconds time_limit() const {
        return m_in_call ? m_request.time_limit : std::max(m_request.time_limit, between_calls_limit);
    }

    const Request& m_request;
    Report m_report;
    std::vector<std::pair<uint32_t, uint32_t>> m_places; // With the kind, for each of the report's plugins.
    Checked* m_checked = nullptr;
    std::string m_rule;
    std::string m_call; // Under way, or else the last one.
    bool m_in_call = false;
};

} // namespace

Report check(const Request& request) {
    const platform::TemporaryFolder scratch;
    return Checker{request}.run(task_for(request, scratch.path()));
}

} // namespace preheat::plugin_check
