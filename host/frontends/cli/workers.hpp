#pragma once
#include "host/frontends/cli/commands.hpp"
#include "host/precompile/executors/worker_pool.hpp"
#include "host/runtime/configurations.hpp"

namespace preheat::cli {

// Returns the arguments that make this program run as a worker with the configuration of this command.
std::vector<std::string> worker_arguments(const Options& options, const runtime::Setup& setup);
// Returns the changes that turn off our layer and Steam's. With a `device`, they also give the driver the game's
// variables.
platform::VariableChanges worker_variables(const std::optional<vulkan::DeviceConfiguration>& device);
// With a `device`, the workers open it as the game did.
precompile::WorkerPool::Settings worker_settings(const Options& options, const runtime::Setup& setup,
                                                 const std::optional<vulkan::DeviceConfiguration>& device);
precompile::WorkerPool workers_for(const Options& options, const runtime::Setup& setup,
                                   const std::optional<vulkan::DeviceConfiguration>& device);
precompile::WorkerPool::Settings worker_settings(const Options& options, const runtime::Setup& setup,
                                                 const runtime::Target& target);
precompile::WorkerPool workers_for(const Options& options, const runtime::Setup& setup, const runtime::Target& target);

} // namespace preheat::cli
