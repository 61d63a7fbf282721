// What becomes of driver data that missed in the game when nothing was compiled to replace it, because the game's own
// cache or the driver's had the pipeline.
#pragma once
#include "host/store/store.hpp"

namespace preheat::prepare {

// Erases the data, so that a worker builds it again. If that data misses too, the workers' device differs from the
// game's in a way that we do not know. The build then counts as failed, and is not repeated after every play.
void note_miss(store::Store& store, const store::Key& driver_data);
void note_hit(store::Store& store, const store::Key& driver_data);

} // namespace preheat::prepare
