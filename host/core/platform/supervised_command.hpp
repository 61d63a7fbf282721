#pragma once
#include "host/core/platform/child_process.hpp"

#include <stop_token>

namespace preheat::platform {

struct Supervision {
    std::stop_token stop; // A request kills the program within a tenth of a second.
    // These two have an effect only on Linux.
    bool only_when_idle = false;        // See run_only_when_idle().
    bool waits_for_descendants = false; // What the program has started may go on until the time limit.
};

// As the other run_isolated(). After a stop it returns "was stopped from outside".
std::optional<std::string> run_isolated(const IsolatedCommand& command, const Supervision& supervision);

} // namespace preheat::platform
