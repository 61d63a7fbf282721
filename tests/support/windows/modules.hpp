#pragma once

namespace preheat::test {

// How many of the DLLs in this process have such a name. Only Windows has it.
int modules_ending_in(const char* end);

} // namespace preheat::test
