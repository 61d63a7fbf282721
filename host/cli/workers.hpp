#pragma once
#include "host/cli/commands.hpp"
#include "host/prepare/worker_pool.hpp"

namespace preheat::cli {

// Worker processes with the configuration of this call.
prepare::WorkerPool workers_for(const Call& call, const game::Setup& setup, std::optional<vulkan::DeviceChoice> choice);

} // namespace preheat::cli
