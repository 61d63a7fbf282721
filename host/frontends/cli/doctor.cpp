#include "host/tools/launcher/doctor.hpp"

#include "host/frontends/cli/catalog_fetch.hpp"
#include "host/frontends/cli/driver_probe.hpp"
#include "host/frontends/cli/output.hpp"
#include "host/frontends/cli/summary.hpp"
#include "host/frontends/cli/workers.hpp"

#include <algorithm>

namespace preheat::cli {
namespace {

using launcher::Severity;
using launcher::Topic;

// It makes no connection, and so knows only what the last fetch has stored.
launcher::Finding check_catalog(const std::string& name) try {
    const std::optional<catalog::SignedIndex> last = catalog::read_added_catalog(name).last_index();
    if (last && last->index.expires > catalog::current_time()) {
        return {Topic::catalog, Severity::ok,
                format("the last index fetched from \"{}\" is valid until {}", name,
                       catalog::date_text(last->index.expires))};
    }
    return {Topic::catalog, Severity::note,
            last ? format("the last index fetched from \"{}\" has expired", name)
                 : format("no fetch from \"{}\" has succeeded yet", name),
            "Run `preheat catalog fetch`, which says what is wrong if it fails."};
} catch (const Error& error) {
    return {Topic::catalog, Severity::problem, error.what(),
            format("Run `preheat catalog remove {}`, and add the catalog again.", name)};
}

} // namespace

ExitStatus run_doctor(const Options& options, const runtime::Setup& setup) {
    const auto open_device = [&](const std::optional<vulkan::DeviceConfiguration>& configuration) {
        precompile::WorkerPool workers = workers_for(options, setup, configuration);
        const vulkan::DeviceProfile device = workers.open_device();
        return launcher::DeviceProbes::Device{device, driver_keeps_nothing(workers, device)};
    };
    const auto inspect = [&](runtime::Game& game, const runtime::Setup& its_setup) {
        return look_at_pipelines(game, options, its_setup);
    };
    std::vector<launcher::Finding> findings = launcher::diagnose(options.flags, setup, {open_device, inspect});
    std::ranges::transform(catalog::added_catalog_names(), std::back_inserter(findings), check_catalog);

    constexpr std::array topics{"ini", "plugins", "cache", "device", "layer", "steam", "game", "catalog"};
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
    const auto problems = std::ranges::count(findings, Severity::problem, &launcher::Finding::severity);
    if (options.json) {
        print(boost::json::object{{"findings", std::move(list)}, {"problems", problems}});
    }
    return problems == 0 ? done : work_failed;
}

} // namespace preheat::cli
