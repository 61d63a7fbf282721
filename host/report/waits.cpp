#include "host/report/waits.hpp"

#include <algorithm>
#include <numeric>

namespace preheat::report {

constexpr uint64_t uncapped_frame_us = 16'667;
constexpr size_t max_slow_frames = 10'000;

Waits::Waits(const frame::LastPlay& play)
    : frame_us(play.frame_us != 0 ? play.frame_us : uncapped_frame_us),
      late_pipelines(std::accumulate(play.late_by_cause.begin(), play.late_by_cause.end(), uint64_t{0})),
      ready_pipelines(play.pipelines_used - std::min(play.pipelines_used, late_pipelines)),
      frames_dropped(play.slow_frames.size() >= max_slow_frames) {
    for (const frame::SlowFrame& slow : play.slow_frames) {
        if (!slow.held) {
            ++slow_frames;
            stutters += slow.waited_us > frame_us ? 1 : 0;
            worst_us = std::max(worst_us, slow.waited_us);
        }
    }
}

} // namespace preheat::report
