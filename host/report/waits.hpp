#pragma once
#include "host/frame/last_play.hpp"

namespace preheat::report {

// What a play comes to. A frame that was held back after a load is no stutter, so it does not count here.
struct Waits {
    explicit Waits(const frame::LastPlay& play);

    uint64_t frame_us = 0;
    uint64_t slow_frames = 0; // They waited, or left a draw out.
    uint64_t stutters = 0;    // They waited for longer than a frame.
    uint64_t worst_us = 0;
    uint64_t late_pipelines = 0;
    uint64_t ready_pipelines = 0;
    bool frames_dropped = false; // Only the worst were kept, so the counts of frames may be too low.
};

} // namespace preheat::report
