#include "host/tools/report/waits.hpp"

#include <algorithm>

namespace preheat::report {

constexpr uint64_t uncapped_frame_us = 16'667;

bool is_loading(const frame::SlowFrame& slow) {
    return slow.held || slow.number == 1;
}

Waits::Waits(const frame::LastPlay& play)
    : frame_us(play.frame_us != 0 ? play.frame_us : uncapped_frame_us),
      frames_dropped(play.slow_frames.size() >= frame::max_slow_frames) {
    for (const frame::SlowFrame& slow : play.slow_frames) {
        if (!is_loading(slow)) {
            stutters += slow.waited_us > frame_us ? 1 : 0;
            incomplete_frames += slow.left_out != 0 ? 1 : 0;
            worst_us = std::max(worst_us, slow.waited_us);
        }
    }
}

} // namespace preheat::report
