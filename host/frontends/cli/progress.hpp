#pragma once
#include "host/precompile/outcome.hpp"

#include <chrono>
#include <optional>
#include <string>

namespace preheat::cli {

// Estimates how long a phase will still take, from its speed so far.
class TimeLeft {
public:
    // Returns nothing until the phase has advanced since the first call for it.
    std::optional<int64_t> seconds_after(const precompile::Progress& progress);

private:
    precompile::Progress m_first; // The progress of this phase at m_first_time.
    std::optional<std::chrono::steady_clock::time_point> m_first_time;
};

// Shows how far precompiling has come, as a bar or as JSON lines.
class ProgressDisplay {
public:
    // `style` is the value of --progress.
    explicit ProgressDisplay(std::string style);
    ~ProgressDisplay();

    void show(const precompile::Progress& progress);

private:
    std::string m_style;
    std::optional<precompile::Progress> m_last;
    TimeLeft m_time_left;
};

} // namespace preheat::cli
