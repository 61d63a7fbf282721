#include "host/frontends/cli/wait_window.hpp"

#include "host/core/base/printable.hpp"
#include "host/core/config/host_settings.hpp"
#include "host/core/platform/paths.hpp"
#include "host/frontends/cli/output.hpp"
#include "host/runtime/launches.hpp"
#include "host/tools/launcher/steam.hpp"

namespace preheat::cli {
namespace {

using std::chrono::seconds;

constexpr seconds default_limit_with_window{120};
constexpr seconds first_opening{1};
// A window that would be gone at once is not opened. After this long, the estimate is no longer trusted.
constexpr seconds last_opening{2};
constexpr int64_t not_known = INT64_MAX;

// Preheat knows a Steam game only by its app id.
std::optional<std::string> name_in_launcher() try {
    if (const std::optional<std::string> app_id = runtime::steam_app_id()) {
        return launcher::steam_game_name(*app_id, std::filesystem::current_path());
    }
    if (platform::environment_variable("LUTRIS_GAME_UUID")) {
        const std::optional<std::string> name = platform::environment_variable("GAME_NAME");
        return name ? name : platform::environment_variable("game_name"); // Older versions of Lutris set this one.
    }
    return std::nullopt;
} catch (const std::exception&) {
    return std::nullopt;
}

// One of Steam's libraries may be on a file system that does not answer, so nothing waits for the thread.
std::shared_future<std::optional<std::string>> look_up_name() {
    std::packaged_task task{name_in_launcher};
    auto name = task.get_future();
    std::thread{std::move(task)}.detach();
    return name;
}

std::string time_text(seconds time) {
    const int64_t count = std::max<int64_t>(time.count(), 1);
    return count < 60 ? format("{} s", count) : format("{} min {} s", count / 60, count % 60);
}

void describe_progress(const BackgroundStatus& status, window::Content& content) {
    if (status.total != 0) {
        content.activity = format("Compiling shaders: {} of {}", status.done, status.total);
        content.percent = static_cast<uint32_t>(100 * status.done / status.total);
    } else if (status.bytes_to_fetch != 0) {
        content.activity =
            format("Fetching recordings: {} of {}", size_text(status.fetched_bytes), size_text(status.bytes_to_fetch));
        content.percent = static_cast<uint32_t>(100 * status.fetched_bytes / status.bytes_to_fetch);
    } else {
        content.activity = status.is_fetching ? "Fetching recordings" : "Looking for shaders to compile";
    }
}

} // namespace

WaitLimits::WaitLimits(const config::Config& config) {
    const config::Setting& setting = config::host_settings().start_wait_s;
    is_default = config.value(setting).origin.source == config::Origin::Source::built_in;
    without_window = seconds{config.number(setting)};
    with_window = is_default ? default_limit_with_window : without_window;
}

void WaitWindow::update(const std::string& game, const BackgroundStatus& status, Duration waited, seconds limit) {
    const precompile::Progress progress{precompile::Progress::Phase::compiling, status.done, status.total};
    const seconds work_left{status.total == 0 ? not_known : m_time_left.seconds_after(progress).value_or(not_known)};
    if (!m_process && waited < (work_left == seconds{0} ? last_opening : first_opening)) {
        return;
    }
    if (!m_name_in_launcher.valid()) {
        m_name_in_launcher = look_up_name();
    }
    window::Content content{.game = shown_name(game)};
    describe_progress(status, content);
    const seconds until_limit = std::chrono::ceil<seconds>(limit - waited);
    content.time_left = work_left <= until_limit ? format("About {} left", time_text(work_left))
                                                 : format("The game starts within {}", time_text(until_limit));
    if (m_process) {
        m_process->show(std::move(content));
    } else {
        m_process.emplace(std::move(content), m_log);
    }
}

std::string WaitWindow::shown_name(const std::string& game) const {
    const bool is_known = m_name_in_launcher.wait_for(seconds{0}) == std::future_status::ready;
    return printable(is_known ? m_name_in_launcher.get().value_or(game) : game);
}

} // namespace preheat::cli
