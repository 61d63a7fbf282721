#include "host/cli/workers.hpp"

#include "host/config/host_settings.hpp"
#include "host/platform/machine.hpp"

namespace preheat::cli {

prepare::WorkerPool workers_for(const Call& call, const game::Setup& setup,
                                std::optional<vulkan::DeviceChoice> choice) {
    std::vector<std::string> arguments{"worker", "--game=" + setup.config().game()};
    if (!call.flags.file.empty()) {
        arguments.push_back("--config=" + call.flags.file.string());
    }
    for (const std::string& assignment : call.flags.overrides) {
        arguments.push_back("--set=" + assignment);
    }
    const config::HostSettings& host = config::host_settings();
    const auto memory_mib = static_cast<uint64_t>(setup.config().number(host.memory_mib));
    return {{.arguments = std::move(arguments),
             .jobs = setup.jobs(),
             .memory_limit_bytes = memory_mib != 0 ? memory_mib << 20 : platform::available_memory_bytes() / 2,
             .time_limit = std::chrono::seconds{setup.config().number(host.time_limit_s)},
             .device = {call.device, std::move(choice)},
             .options = setup.vulkan_options()},
            setup.translators(),
            setup.log()};
}

} // namespace preheat::cli
