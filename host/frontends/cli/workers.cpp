#include "host/frontends/cli/workers.hpp"

#include "host/core/config/host_settings.hpp"
#include "host/core/platform/machine.hpp"
#include "host/core/platform/this_process.hpp"
#include "host/tools/launcher/games_tools.hpp"
#include "host/tools/launcher/layer_environment.hpp"
#include "host/vulkan/device/driver_variables.hpp"

namespace preheat::cli {

std::vector<std::string> worker_arguments(const Options& options, const runtime::Setup& setup) {
    std::vector<std::string> arguments{"worker", "--game=" + setup.config().game()};
    if (!options.flags.file.empty()) {
        arguments.push_back("--config=" + options.flags.file.string());
    }
    for (const std::string& assignment : options.flags.overrides) {
        arguments.push_back("--set=" + assignment);
    }
    return arguments;
}

platform::VariableChanges worker_variables(const std::optional<vulkan::DeviceConfiguration>& device) {
    platform::VariableChanges variables = launcher::without_games_tools();
    variables[launcher::layer_off_variable] = "1";
    if (device && !device->executable.empty()) {
        variables[vulkan::executable_variable] = device->executable;
    }
    if (!device || !device->variables) {
        return variables;
    }
    for (const auto& [name, value] : platform::own_variables()) {
        if (vulkan::is_driver_variable(name)) {
            variables[name] = std::nullopt;
        }
    }
    // They are filtered again, since a game in a container can write to its cache.
    for (const auto& [name, value] : vulkan::driver_variables_in(*device->variables)) {
        variables[name] = value;
    }
    return variables;
}

precompile::WorkerPool::Settings worker_settings(const Options& options, const runtime::Setup& setup,
                                                 const std::optional<vulkan::DeviceConfiguration>& device) {
    const config::HostSettings& host = config::host_settings();
    const auto memory_mib = static_cast<uint64_t>(setup.config().number(host.memory_mib));
    return {.arguments = worker_arguments(options, setup),
            .variables = worker_variables(device),
            .jobs = setup.jobs(),
            .memory_limit_bytes = memory_mib != 0 ? memory_mib << 20 : platform::available_memory_bytes() / 2,
            .time_limit = std::chrono::seconds{setup.config().number(host.time_limit_s)},
            .device = {options.device, device},
            .options = setup.vulkan_options()};
}

precompile::WorkerPool::Settings worker_settings(const Options& options, const runtime::Setup& setup,
                                                 const runtime::Target& target) {
    precompile::WorkerPool::Settings settings = worker_settings(options, setup, target.configuration);
    settings.device.listed = target.listed;
    return settings;
}

precompile::WorkerPool workers_for(const Options& options, const runtime::Setup& setup, const runtime::Target& target) {
    return {worker_settings(options, setup, target), setup.translators(), setup.log()};
}

precompile::WorkerPool workers_for(const Options& options, const runtime::Setup& setup,
                                   const std::optional<vulkan::DeviceConfiguration>& device) {
    return {worker_settings(options, setup, device), setup.translators(), setup.log()};
}

} // namespace preheat::cli
