#pragma once
#include "tests/support/process.hpp"

namespace preheat::test {

// With these a program sees lavapipe alone, through the validation layer and below it the test layer, which
// writes its events to `layer_log`.
Variables checked_lavapipe(const std::filesystem::path& layer_log);

// How many of the test layer's events start with `event`.
inline int count_events(const std::filesystem::path& layer_log, const std::string& event) {
    const std::string lines = '\n' + (exists(layer_log) ? read_file(layer_log) : "");
    int count = 0;
    for (size_t at = lines.find('\n' + event); at != std::string::npos; at = lines.find('\n' + event, at + 1)) {
        ++count;
    }
    return count;
}

} // namespace preheat::test
