#pragma once

namespace preheat::test {

// From now on this process may use at most two.
void keep_two_cores();

} // namespace preheat::test
