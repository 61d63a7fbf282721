#pragma once
#include <cstdint>

namespace preheat::platform {

// Both take a container's limits into account.
unsigned usable_cores();
uint64_t available_memory_bytes();

} // namespace preheat::platform
