// How much was prepared when precompiling last stopped. Counting takes a while, and a game shows this meanwhile.
#pragma once
#include "host/core/store/store.hpp"

namespace preheat::precompile {

// Returns 0 if the figure is that of another device or driver.
unsigned last_percent(store::Store& store, const Hash& device_key);
void store_last_percent(store::Store& store, const Hash& device_key, unsigned percent);

} // namespace preheat::precompile
