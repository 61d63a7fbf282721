#include "host/tools/launcher/doctor.hpp"

#include "host/frontends/cli/driver_probe.hpp"
#include "host/frontends/cli/output.hpp"
#include "host/frontends/cli/summary.hpp"
#include "host/frontends/cli/workers.hpp"

#include <algorithm>

namespace preheat::cli {

ExitStatus run_doctor(const Options& options, const runtime::Setup& setup) {
    const auto open_device = [&](const std::optional<vulkan::DeviceConfiguration>& configuration) {
        precompile::WorkerPool workers = workers_for(options, setup, configuration);
        const vulkan::DeviceProfile device = workers.open_device();
        return launcher::DeviceProbes::Device{device, driver_keeps_nothing(workers, device)};
    };
    const auto inspect = [&](runtime::Game& game, const runtime::Setup& its_setup) {
        return look_at_pipelines(game, options, its_setup);
    };
    const std::vector<launcher::Finding> findings = launcher::diagnose(options.flags, setup, {open_device, inspect});

    constexpr std::array topics{"ini", "plugins", "cache", "device", "layer", "steam", "game"};
    constexpr std::array severities{"ok", "note", "problem"};
    boost::json::array list;
    for (const launcher::Finding& finding : findings) {
        const char* topic = topics.at(static_cast<size_t>(finding.topic));
        const char* severity = severities.at(static_cast<size_t>(finding.severity));
        list.push_back({{"topic", topic}, {"status", severity}, {"text", finding.text}, {"remedy", finding.remedy}});
        if (!options.json) {
            print(format("{:<8} {:<8} {}", severity, topic, finding.text));
        }
        if (!options.json && !finding.remedy.empty()) {
            print(format("{:<18}{}", "", finding.remedy));
        }
    }
    const auto problems = std::ranges::count(findings, launcher::Severity::problem, &launcher::Finding::severity);
    if (options.json) {
        print(boost::json::object{{"findings", std::move(list)}, {"problems", problems}});
    }
    return problems == 0 ? done : work_failed;
}

} // namespace preheat::cli
