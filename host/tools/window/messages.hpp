// What `preheat run` and its window say to each other. Ten times a second the window sends a Report on its one channel,
// and gets a Content in answer.
#pragma once
#include <cstdint>
#include <optional>
#include <string>

namespace preheat::window {

// Each text is one line of valid UTF-8.
struct Content {
    std::string game;
    std::string activity;
    std::optional<uint32_t> percent;
    std::string time_left;

    bool operator==(const Content&) const = default;
};

struct Report {
    bool is_on_screen = false;
    bool wants_play = false;
    std::string failure; // If there is one, this report is the last.
};

} // namespace preheat::window
