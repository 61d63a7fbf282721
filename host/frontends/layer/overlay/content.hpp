#pragma once
#include <cstdint>
#include <string>
#include <vector>

namespace preheat::layer::overlay {

inline constexpr size_t frames_in_graph = 128;

struct FrameWait {
    uint64_t waited_us = 0;
    bool has_skipped_draws = false;

    bool operator==(const FrameWait&) const = default;
};

// What the overlay says. Without lines, nothing is drawn.
struct Content {
    std::vector<std::string> lines;
    std::vector<FrameWait> graph; // Empty, or the last frames_in_graph frames with the oldest first.

    bool operator==(const Content&) const = default;
};

} // namespace preheat::layer::overlay
