// What the caches say of every game, without opening a device or looking at a game's files.
#pragma once
#include "host/tools/launcher/last_check.hpp"

namespace preheat::launcher {

struct CacheFacts {
    bool is_empty = true; // It has no play, no pipeline, no translation and no path.
    bool was_played = false;
    std::optional<int64_t> last_played_s; // The system's time. Preheat 1.0 did not store it.
    std::string executable;               // Of the last play under the layer.
    uint64_t pipelines = 0;
    bool has_no_driver_data = false;
    bool has_damaged_file = false;
    std::optional<LastCheck> check;
};

struct ListedGame {
    std::string name;
    uint64_t bytes = 0;
    bool is_enabled = true;
    // These exclude each other. The check is left out of the facts if the settings have changed since.
    std::optional<CacheFacts> facts;
    std::string problem;
};

// Returns the games that were played last first. It leaves out an empty "default", which is no game.
// `setup` was made from `flags`.
std::vector<ListedGame> list_games(const config::Flags& flags, const runtime::Setup& setup);

bool is_empty_cache(store::Store& store);

// Returns flags with which the cache soon gives up waiting for another process, if its plugin has a setting for that.
config::Flags with_short_lock_wait(config::Flags flags, const runtime::Setup& setup);

} // namespace preheat::launcher
