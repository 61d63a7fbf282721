// `plugins check`.
#include "host/tools/plugin_check/check.hpp"
#include "host/core/config/words.hpp"
#include "host/core/platform/terminal.hpp"
#include "host/frontends/cli/commands.hpp"
#include "host/frontends/cli/output.hpp"

#include <boost/json/value.hpp>

namespace preheat::cli {
namespace {

using plugin_check::Checked;
using plugin_check::Observation;
using plugin_check::Report;

boost::json::array json_of(const std::vector<Observation>& observations) {
    boost::json::array list;
    for (const Observation& one : observations) {
        list.push_back({{"plugin", one.plugin}, {"rule", one.rule}, {"call", one.call}, {"text", one.text}});
    }
    return list;
}

void print_json(const std::string& file, const Report& report) {
    boost::json::array plugins;
    for (const Checked& plugin : report.plugins) {
        plugins.push_back({{"kind", plugin.kind},
                           {"name", plugin.name},
                           {"version", plugin.version},
                           {"rules", boost::json::array(plugin.rules.begin(), plugin.rules.end())},
                           {"translated", plugin.translated}});
    }
    print(boost::json::object{{"file", file},
                              {"plugins", std::move(plugins)},
                              {"findings", json_of(report.findings)},
                              {"unchecked", json_of(report.unchecked)}});
}

std::string counted(size_t count, const char* thing) {
    return count == 0 ? format("no {}s", thing) : report::count_text(count, thing);
}

void print_text(const std::string& file, const Report& report) {
    for (const Checked& plugin : report.plugins) {
        print(format("{}.{} {}: ran {}{}", plugin.kind, plugin.name, plugin.version,
                     plugin.rules.empty() ? "no rule" : config::join(plugin.rules),
                     plugin.translated == 0 ? "" : "; translated " + counted(plugin.translated, "program")));
    }
    for (const Observation& one : report.unchecked) {
        print(format("{}: not checked: {}", one.plugin.empty() ? file : one.plugin, one.text));
    }
    for (const Observation& one : report.findings) {
        print(format("{}: {}: {} [{}]", one.plugin.empty() ? file : one.plugin, one.call, one.text, one.rule));
    }
    print(format("{}: {}{}.", file, counted(report.findings.size(), "finding"),
                 report.unchecked.empty() ? "" : ", but not all was checked"));
}

} // namespace

ExitStatus check_plugin_file(const Options& options) {
    platform::catch_interrupts();
    const Report report = plugin_check::check({.file = options.paths.front(),
                                               .ini = options.flags.file,
                                               .overrides = options.flags.overrides,
                                               .samples = options.samples,
                                               .time_limit = std::chrono::seconds{options.time_limit_s},
                                               .child_arguments = {checker_command}});
    (options.json ? print_json : print_text)(options.paths.front().string(), report);
    finish_output();
    return report.findings.empty() ? done : work_failed;
}

} // namespace preheat::cli
