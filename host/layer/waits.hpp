#pragma once
#include "host/frame/wait_log.hpp"

namespace preheat::layer {

// The time that a game spends creating pipelines, frame by frame, for `preheat report`. Which of its threads a frame
// waits for is not known, so all count. [any thread]
class Waits {
public:
    void add(std::string pipeline, frame::Cause cause, frame::Clock::duration time);

    // A frame ends at a present or, until the game has presented, at a submit with a fence.
    void presented();
    void submitted_with_fence();

    // None if no pipeline was created. [one thread at a time]
    [[nodiscard]] std::optional<frame::LastPlay> last_play();

private:
    void end_frame();

    const frame::Clock::time_point m_start = frame::Clock::now();
    frame::WaitLog m_log;
    std::atomic<bool> m_presents = false;
    std::atomic<uint64_t> m_frames = 0;
    std::atomic<uint64_t> m_pipelines = 0;
    std::atomic<uint64_t> m_total_us = 0;
    std::atomic<uint64_t> m_frames_us = 0; // Of the one under way.
};

} // namespace preheat::layer
