#pragma once
#include <chrono>
#include <deque>

namespace demo {

// The last few seconds' frame times, and how much of each was spent waiting for shaders.
class FrameGraph {
public:
    // For a frame that ends now. `all_wait_ns` is since the game's start.
    void add_frame(uint64_t all_wait_ns);
    // Into the current Dear ImGui window.
    void show() const;

private:
    struct Frame {
        float ms = 0;
        float wait_ms = 0;
    };

    std::deque<Frame> m_frames;
    std::chrono::steady_clock::time_point m_last_end;
    uint64_t m_all_wait_ns = 0;
};

} // namespace demo
