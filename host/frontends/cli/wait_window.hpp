#pragma once
#include "host/frontends/cli/background_precompile.hpp"
#include "host/frontends/cli/progress.hpp"
#include "host/tools/window/window_process.hpp"

namespace preheat::cli {

// The longest waits before play, if there is no terminal.
struct WaitLimits {
    explicit WaitLimits(const config::Config& config);

    bool is_default; // Then a player at a terminal may wait without a limit.
    std::chrono::seconds without_window;
    std::chrono::seconds with_window;
};

// Decides when `preheat run` opens its window, and what that says. The window is gone when this object is.
class WaitWindow {
public:
    using Duration = std::chrono::steady_clock::duration;

    // `log` outlives this object.
    explicit WaitWindow(const Log& log) : m_log(log) {}

    // Call it from the start of the wait. `game` is shown unless the launcher has a name for it.
    void update(const std::string& game, const BackgroundStatus& status, Duration waited, std::chrono::seconds limit);

    [[nodiscard]] bool is_on_screen() const { return m_process && m_process->is_on_screen(); }
    [[nodiscard]] bool player_wants_play() const { return m_process && m_process->player_wants_play(); }

private:
    [[nodiscard]] std::string shown_name(const std::string& game) const;

    const Log& m_log;
    TimeLeft m_time_left;
    std::shared_future<std::optional<std::string>> m_name_in_launcher;
    std::optional<window::WindowProcess> m_process;
};

} // namespace preheat::cli
