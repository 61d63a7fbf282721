#pragma once
#include "tests/support/process.hpp"

namespace preheat::test {

// With these a program gets a driver that tests/drivers/fetch has unpacked, with the driver's own disk cache off.
// Throws if it is not there. "radv" has no layer; "lavapipe" has its validation layer.
Variables fetched_driver(const std::string& name);

} // namespace preheat::test
