#pragma once
#include "host/runtime/frame/last_play.hpp"

namespace preheat::report {

// The first frame, or one that was held back after a load. No picture was moving, so its wait is no stutter.
bool is_loading(const frame::SlowFrame& slow);

// What a play comes to, apart from loading.
struct Waits {
    explicit Waits(const frame::LastPlay& play);

    uint64_t frame_us = 0;
    uint64_t stutters = 0;          // Frames that waited for longer than frame_us.
    uint64_t incomplete_frames = 0; // They lacked a draw.
    uint64_t worst_us = 0;
    bool frames_dropped = false; // Only the worst were kept, so the counts of frames may be too low.
};

} // namespace preheat::report
