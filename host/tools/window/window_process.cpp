#include "host/tools/window/window_process.hpp"

#include "host/core/base/packing.hpp"
#include "host/core/platform/paths.hpp"
#include "host/tools/launcher/games_tools.hpp"
#include "host/tools/launcher/layer_environment.hpp"

namespace preheat::window {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds max_silence{3};

std::filesystem::path window_program() {
    const char* name = platform::own_program().extension() == ".exe" ? "window.exe" : "window";
    return platform::install_folder() / "libexec/preheat" / name;
}

// Every layer and preloaded library is meant for the game. An overlay would take the window for the game.
platform::VariableChanges without_layers() {
    platform::VariableChanges changes = launcher::without_games_tools();
    for (const char* name : {"LD_PRELOAD", "VK_INSTANCE_LAYERS", "VK_LOADER_LAYERS_ALLOW", "VK_LOADER_LAYERS_ENABLE"}) {
        changes[name] = std::nullopt;
    }
    changes["VK_LOADER_LAYERS_DISABLE"] = "~implicit~";
    // A loader before 1.3.234 does not know that variable.
    changes[launcher::layer_off_variable] = "1";
    return changes;
}

} // namespace

WindowProcess::WindowProcess(Content content, const Log& log) : m_log(log), m_content(std::move(content)) {
    try {
        m_process.emplace(std::vector<std::string>{}, 1, without_layers(), window_program());
        m_thread = std::thread{&WindowProcess::answer_reports, this};
    } catch (const std::exception& error) {
        m_log.info("There is no window before play: {}", error.what());
        m_process.reset();
    }
}

WindowProcess::~WindowProcess() {
    if (m_process) {
        m_process->end();
        m_thread.join();
    }
}

void WindowProcess::answer_reports() try {
    const platform::Channel& channel = m_process->channel(0);
    while (true) {
        auto report = unpack<Report>(channel.receive());
        if (!report.failure.empty()) {
            m_log.info("There is no window before play: {}", report.failure);
        }
        std::unique_lock lock{m_mutex};
        m_report = std::move(report);
        m_report_time = Clock::now();
        const Bytes answer = pack(m_content);
        lock.unlock();
        channel.send(answer);
    }
} catch (const std::exception&) {
    const std::lock_guard lock{m_mutex};
    m_report.is_on_screen = false;
}

void WindowProcess::show(Content content) {
    const std::lock_guard lock{m_mutex};
    m_content = std::move(content);
}

bool WindowProcess::is_on_screen() const {
    const std::lock_guard lock{m_mutex};
    return m_report.is_on_screen && Clock::now() - m_report_time < max_silence;
}

bool WindowProcess::player_wants_play() const {
    const std::lock_guard lock{m_mutex};
    return m_report.wants_play;
}

} // namespace preheat::window
