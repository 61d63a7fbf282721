#pragma once
#include "host/core/base/log.hpp"
#include "host/core/platform/child_process.hpp"
#include "host/tools/window/messages.hpp"

#include <thread>

namespace preheat::window {

// The window before play. It is a program of its own, so that the command loads no window system, and nothing that
// happens to the window can block or end the command. [one thread]
class WindowProcess {
public:
    // If there can be no window, `log` is told why, and it is never on screen. `log` outlives this object.
    WindowProcess(Content content, const Log& log);
    // Returns when the window's process has gone.
    ~WindowProcess();

    void show(Content content);
    // False until it has been drawn, while it is minimised, and once it has died or stopped answering.
    [[nodiscard]] bool is_on_screen() const;
    // Whether the player has pressed something in it, or closed it.
    [[nodiscard]] bool player_wants_play() const;

private:
    void answer_reports();

    const Log& m_log;
    mutable std::mutex m_mutex;
    Content m_content;
    Report m_report;
    std::chrono::steady_clock::time_point m_report_time;
    std::optional<platform::ChildProcess> m_process;
    std::thread m_thread;
};

} // namespace preheat::window
