// Asks the caches of many games one question. Opening a cache takes milliseconds, so the answers are kept in the file
// ".index-NAME" beside the caches, and a cache is opened again only when its files' times have changed.
//
// The file is one envelope, whose key is made of NAME and Preheat's version. It may be deleted at any time.
#pragma once
#include "host/tools/launcher/games.hpp"
#include "host/tools/launcher/timed_tasks.hpp"

namespace preheat::launcher {

struct CacheQuestion {
    const char* name;
    // Its result must depend on nothing but the cache. The Setup has only the cache plugins. [any thread]
    Bytes (*answer)(store::Store& store, const runtime::Setup& setup);
    std::chrono::milliseconds time_limit; // For each cache.
};

// Returns a result for each of `games`, whose times must have been taken before this call. A cache that does not answer
// in time holds up no other, and its result is still `running`. `setup` was made from `flags`.
std::map<std::string, TaskResult> ask_caches(const CacheQuestion& question, const CacheTimes& games,
                                             const config::Flags& flags, const runtime::Setup& setup);

// Returns those of `games` that a command with this launch_name() has started.
std::set<std::string> games_with_launch(const std::string& launch, const CacheTimes& games, const config::Flags& flags,
                                        const runtime::Setup& setup);

} // namespace preheat::launcher
