#pragma once
#include "host/frontends/cli/commands.hpp"

#include <set>

namespace preheat::cli {

// Fetches from the added catalogs for `preheat run`, each on a thread of its own, so that a slow one holds up neither
// the others nor the game. Each index is asked for once. Results and problems go to standard error. [one thread]
class BackgroundFetch {
public:
    // The references outlive this object. Without an added catalog, it does nothing at all.
    BackgroundFetch(const Options& options, const runtime::Setup& setup);
    // Cancels the downloads, which the next fetch resumes. An import that has begun is finished first.
    ~BackgroundFetch();

    // Is called every few milliseconds of a wait, and returns false to end it. Both are 0 unless lists are arriving.
    using OnWait = std::function<bool(uint64_t done_bytes, uint64_t total_bytes)>;
    // Fetches for `games`, or for the programs among the command's words if there are none.
    // Returns when that is done, when the servers have been silent for a moment, when half of the wait before play has
    // passed, or as soon as `on_wait` returns false. What is left goes on in the background. Returns whether
    // anything has been imported.
    bool fetch_before_play(std::vector<std::string> games, const OnWait& on_wait);
    // Returns at once. For a game that was asked for before, the entries are chosen anew.
    void request(const std::set<std::string>& games);

private:
    class CatalogThread;

    const Options& m_options;
    const runtime::Setup& m_setup;
    std::vector<std::unique_ptr<CatalogThread>> m_catalogs;
};

} // namespace preheat::cli
