#include "host/frontends/cli/progress.hpp"

#include "host/core/base/format.hpp"
#include "host/core/platform/terminal.hpp"
#include "host/frontends/cli/output.hpp"

#include <boost/json/object.hpp>
#include <boost/json/value.hpp>

#include <cmath>

namespace preheat::cli {
namespace {

using precompile::Progress;

constexpr uint64_t bar_width = 30;

std::string bar(const Progress& progress, std::optional<int64_t> seconds_left) {
    const uint64_t filled = progress.total == 0 ? 0 : bar_width * progress.done / progress.total;
    std::string line =
        format("{} [{:<{}}] {}/{}", progress.phase == Progress::Phase::scanning ? "Scanning" : "Compiling",
               std::string(filled, '#'), bar_width, progress.done, progress.total);
    if (seconds_left) {
        line += format(", {}:{:02} left", *seconds_left / 60, *seconds_left % 60);
    }
    // A line that wraps cannot be drawn over.
    const unsigned columns = platform::terminal_columns();
    return columns == 0 ? line : line.substr(0, columns - 1);
}

} // namespace

std::optional<int64_t> TimeLeft::seconds_after(const Progress& progress) {
    const auto now = std::chrono::steady_clock::now();
    if (!m_first_time || progress.phase != m_first.phase) {
        m_first = progress;
        m_first_time = now;
    }
    if (progress.done <= m_first.done) {
        return std::nullopt;
    }
    const std::chrono::duration<double> each = (now - *m_first_time) / (progress.done - m_first.done);
    return std::llround(each.count() * static_cast<double>(progress.total - progress.done));
}

ProgressDisplay::ProgressDisplay(std::string style) : m_style(std::move(style)) {
    if (m_style.empty() && platform::terminal_columns() != 0) {
        m_style = "bar";
    }
}

ProgressDisplay::~ProgressDisplay() {
    show_status_line("");
}

void ProgressDisplay::show(const Progress& progress) {
    const std::optional<int64_t> seconds_left = m_time_left.seconds_after(progress);
    const bool has_changed = !m_last || progress.phase != m_last->phase || progress.done != m_last->done;
    if (m_style == "bar") {
        show_status_line(bar(progress, seconds_left));
    } else if (m_style == "json" && has_changed) {
        print_stderr(boost::json::object{{"phase", progress.phase == Progress::Phase::scanning ? "scan" : "compile"},
                                         {"done", progress.done},
                                         {"total", progress.total},
                                         {"seconds_left", seconds_left ? boost::json::value(*seconds_left) : nullptr}});
    }
    m_last = progress;
}

} // namespace preheat::cli
