// When a game was last played. It is kept with the recordings, so it outlasts the cache folder.
#pragma once
#include "host/core/store/store.hpp"

namespace preheat::runtime {

// Stores the present time.
void note_played(store::Store& store);
// Returns the seconds since 1970 at which the last play created its first pipeline. Preheat 1.0 stored no time.
std::optional<int64_t> last_played_s(store::Store& store);

} // namespace preheat::runtime
