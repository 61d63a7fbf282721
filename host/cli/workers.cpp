#include "host/cli/workers.hpp"

#include "host/cli/layer_variables.hpp"
#include "host/config/host_settings.hpp"
#include "host/game/device_choice.hpp"
#include "host/game/launches.hpp"
#include "host/platform/machine.hpp"
#include "host/platform/this_process.hpp"

namespace preheat::cli {

std::vector<std::string> worker_arguments(const Call& call, const game::Setup& setup) {
    std::vector<std::string> arguments{"worker", "--game=" + setup.config().game()};
    if (!call.flags.file.empty()) {
        arguments.push_back("--config=" + call.flags.file.string());
    }
    for (const std::string& assignment : call.flags.overrides) {
        arguments.push_back("--set=" + assignment);
    }
    return arguments;
}

void set_variables_of_a_worker(const std::string& executable) {
    platform::set_variable(layer_off_variable, "1");
    // Mesa chooses workarounds by this name, and its data serves only a program that gets the same ones.
    if (!executable.empty()) {
        platform::set_variable("MESA_DRICONF_EXECUTABLE_OVERRIDE", executable);
    }
}

prepare::WorkerPool workers_for(const Call& call, const game::Setup& setup, store::Store* store) {
    std::vector<std::string> arguments = worker_arguments(call, setup);
    if (const auto launch = store != nullptr ? game::last_launch(*store) : std::nullopt) {
        arguments.push_back("--as=" + std::filesystem::path{launch->executable}.filename().string());
    }
    const config::HostSettings& host = config::host_settings();
    const auto memory_mib = static_cast<uint64_t>(setup.config().number(host.memory_mib));
    return {{.arguments = std::move(arguments),
             .jobs = setup.jobs(),
             .memory_limit_bytes = memory_mib != 0 ? memory_mib << 20 : platform::available_memory_bytes() / 2,
             .time_limit = std::chrono::seconds{setup.config().number(host.time_limit_s)},
             .device = {call.device, store != nullptr ? game::stored_device_choice(*store) : std::nullopt},
             .options = setup.vulkan_options()},
            setup.translators(),
            setup.log()};
}

} // namespace preheat::cli
