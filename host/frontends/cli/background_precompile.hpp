#pragma once
#include "host/frontends/cli/commands.hpp"

#include <future>

namespace preheat::cli {

struct BackgroundStatus {
    std::vector<std::string> games; // Those that the command is known to start, the most important first.
    uint64_t done = 0;              // These two count the items before play, over all devices.
    uint64_t total = 0;
    bool is_fetching = false;   // The game's start waits for a catalog.
    uint64_t fetched_bytes = 0; // These two are 0 unless lists are arriving.
    uint64_t bytes_to_fetch = 0;
    bool is_ready_for_play = false;
    bool is_finished = false;
};
using ReportStatus = std::function<void(const BackgroundStatus&)>;

// Returns true if precompile_around_play() is certain to let the game start at once. It opens no cache, but looks into
// the cache's folders.
bool has_nothing_before_play(const Options& options, const runtime::Setup& setup);

// Precompiles for `preheat run`, before and during play: for each game that the command starts, and there for each
// device configuration. Only one configuration works at a time, the most important first, so that the scheduler's count
// of workers holds for all together. Nothing that goes wrong here keeps the game from running. It may wait for a
// cache's lock, and returns once play has ended and all is saved. Once `play_folder` is known, it keeps its progress
// there for the overlay.
void precompile_around_play(const Options& options, const std::future<void>& play_begun,
                            const std::future<void>& play_ended, const std::shared_future<std::string>& play_folder,
                            const ReportStatus& report);

} // namespace preheat::cli
