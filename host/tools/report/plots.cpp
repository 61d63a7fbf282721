#include "host/tools/report/plots.hpp"

#include <algorithm>
#include <cmath>

namespace preheat::report {
namespace {

using frame::SlowFrame;

// Frames that fall into one column are shown by the worst of them, so the page is small however long the play was.
constexpr size_t column_count = 200;
constexpr double waits_px = 220;
constexpr double left_out_px = 48;
constexpr double least_bar_px = 2;

struct Column {
    SlowFrame longest_playing;
    SlowFrame longest_loading;
    SlowFrame emptiest;
};

void keep_greater(SlowFrame& kept, const SlowFrame& other, uint64_t SlowFrame::*field) {
    kept = other.*field > kept.*field ? other : kept;
}

std::vector<Column> columns_of(const frame::LastPlay& play, uint64_t span_ms) {
    std::vector<Column> columns(column_count);
    for (const SlowFrame& slow : play.slow_frames) {
        const auto index = static_cast<size_t>(percent_of(slow.end_ms, span_ms) * column_count / 100);
        Column& column = columns[std::min(index, column_count - 1)];
        keep_greater(is_loading(slow) ? column.longest_loading : column.longest_playing, slow, &SlowFrame::waited_us);
        if (!is_loading(slow)) {
            keep_greater(column.emptiest, slow, &SlowFrame::left_out);
        }
    }
    return columns;
}

Html level(double y_px, const std::string& label) {
    return format(R"(<line class="grid" x2="100%" y1="{0:.1f}" y2="{0:.1f}"/>)"
                  R"(<text class="level" x="-8" y="{0:.1f}" dy="4">{1}</text>)",
                  y_px, label);
}

Html bar(size_t column, double floor_px, double height_px, const char* style, const SlowFrame& slow) {
    constexpr double width = 100.0 / column_count;
    height_px = std::max(height_px, least_bar_px);
    return format(R"(<rect class="{}" x="{}%" width="{}%" y="{:.1f}" height="{:.1f}">)"
                  "<title>Frame {} waited {} and left out {}</title></rect>\n",
                  style, static_cast<double>(column) * width, width, floor_px - height_px, height_px,
                  count_text(slow.number), time_text(slow.waited_us), count_text(slow.left_out, "draw"));
}

// At most six round times.
Html time_axis(uint64_t span_ms, double y_px) {
    constexpr uint64_t round_steps_ms[] = {1,      2,       5,       10,      20,       50,     100,
                                           200,    500,     1000,    2000,    5000,     10'000, 20'000,
                                           60'000, 120'000, 300'000, 600'000, 1'200'000};
    constexpr uint64_t hour_ms = 3'600'000;
    const auto* round = std::ranges::upper_bound(round_steps_ms, span_ms / 6);
    const uint64_t step = round != std::end(round_steps_ms) ? *round : (span_ms / 6 / hour_ms + 1) * hour_ms;
    const auto [unit_ms, unit] = step >= hour_ms  ? std::pair{hour_ms, "h"}
                                 : step >= 60'000 ? std::pair{uint64_t{60'000}, "min"}
                                                  : std::pair{uint64_t{1000}, "s"};
    Html axis;
    for (uint64_t tick = 0; tick <= span_ms / step; ++tick) {
        axis += format(R"(<line class="axis" x1="{0:.2f}%" x2="{0:.2f}%" y1="{1}" y2="{2}"/>)"
                       R"(<text class="time" x="{0:.2f}%" y="{2}" dy="14">{3:g} {4}</text>)",
                       percent_of(tick * step, span_ms), y_px, y_px + 5,
                       static_cast<double>(tick * step) / static_cast<double>(unit_ms), unit);
    }
    return axis;
}

Html framed(const char* title, double height_px, uint64_t span_ms, const Html& marks) {
    return format(R"(<div class="plot"><svg role="img" aria-label="{}" width="100%" height="{}">{}{}</svg></div>)",
                  title, height_px + 24, marks, time_axis(span_ms, height_px));
}

Html key(const char* style, const std::string& words) {
    return format(R"(<li><i class="{}"></i>{}</li>)", style, words);
}

Html plot_of_waits(std::span<const Column> columns, uint64_t span_ms, uint64_t frame_us) {
    uint64_t longest_us = frame_us;
    for (const Column& column : columns) {
        longest_us = std::max({longest_us, column.longest_playing.waited_us, column.longest_loading.waited_us});
    }
    // The scale is logarithmic, or one long wait would flatten all the others.
    constexpr int first_power = 1;
    const int last_power = std::max(static_cast<int>(std::ceil(std::log10(longest_us))), first_power + 1);
    const auto px_of = [&](auto us) {
        return std::max(waits_px * (std::log10(us) - first_power) / (last_power - first_power), 0.0);
    };
    Html marks;
    for (int power = first_power; power <= last_power; ++power) {
        const double us = std::pow(10, power);
        marks += level(waits_px - px_of(us), us < 1e6 ? format("{:g} ms", us / 1e3) : format("{:g} s", us / 1e6));
    }
    for (size_t index = 0; index != columns.size(); ++index) {
        for (const SlowFrame& slow : {columns[index].longest_loading, columns[index].longest_playing}) {
            if (slow.waited_us != 0) {
                const char* style = is_loading(slow)                         ? "loading"
                                    : slow.must_wait_us > slow.waited_us / 2 ? "must"
                                                                             : "may";
                marks += bar(index, waits_px, px_of(slow.waited_us), style, slow);
            }
        }
    }
    marks += format(R"(<line class="limit" x2="100%" y1="{0:.1f}" y2="{0:.1f}"/>)", waits_px - px_of(frame_us));
    return format(R"({}<ul class="key">{}{}{}{}</ul>)", framed("Each frame's wait", waits_px, span_ms, marks),
                  key("may", "as the draw policy allowed"), key("must", "mostly for draws that cannot be left out"),
                  key("loading", "while loading"), key("limit", "one frame, " + time_text(frame_us)));
}

Html plot_of_left_out(std::span<const Column> columns, uint64_t span_ms) {
    uint64_t most = 0;
    for (const Column& column : columns) {
        most = std::max(most, column.emptiest.left_out);
    }
    if (most == 0) {
        return {};
    }
    Html marks = level(0, count_text(most)) + level(left_out_px, "0");
    for (size_t index = 0; index != columns.size(); ++index) {
        if (const SlowFrame& slow = columns[index].emptiest; slow.left_out != 0) {
            marks += bar(index, left_out_px, left_out_px * percent_of(slow.left_out, most) / 100, "left-out", slow);
        }
    }
    return "<h3>Draws left out of a frame</h3>" + framed("Draws left out of each frame", left_out_px, span_ms, marks);
}

} // namespace

Html plot_of_frames(const frame::LastPlay& play, const Waits& waits) {
    const uint64_t last_ms = play.slow_frames.empty() ? 0 : play.slow_frames.back().end_ms;
    const uint64_t span_ms = std::max({play.duration_ms, last_ms, uint64_t{1}});
    const std::vector<Column> columns = columns_of(play, span_ms);
    return plot_of_waits(columns, span_ms, waits.frame_us) + plot_of_left_out(columns, span_ms);
}

Html plot_of_shares(std::span<const Share> shares) {
    uint64_t whole = 0;
    for (const Share& share : shares) {
        whole += share.count;
    }
    Html parts;
    Html keys;
    for (const Share& share : shares) {
        if (share.count != 0) {
            parts += format(R"(<i class="{}" style="width:{:.2f}%"></i>)", share.style, percent_of(share.count, whole));
            keys += key(share.style, format("{}: {}", share.words, count_text(share.count)));
        }
    }
    return format(R"(<div class="shares">{}</div><ul class="key">{}</ul>)", parts, keys);
}

} // namespace preheat::report
