#pragma once
#include "host/core/plugins/instance.hpp"
#include "host/tools/plugin_check/probe.hpp"

namespace preheat::plugin_check {

// The plugin answered PREHEAT_INVALID to its settings, which is its right.
struct Declined {
    std::string message;
};

// One plugin during one pass.
class Subject {
public:
    // Releasing the last pointer calls the plugin's `destroy`.
    using Instance = std::shared_ptr<const plugins::Instance>;

    Subject(Probe& probe, const Task& task, plugins::Plugin plugin);

    // "KIND.NAME"
    [[nodiscard]] std::string name() const;
    // Whether the user gave it for this check, by --set or in the INI that was named.
    [[nodiscard]] bool is_given(const config::Setting& setting) const;
    // The plugin's settings are those given, then `changes`, and else the defaults.
    [[nodiscard]] config::Config config(const std::vector<std::string>& changes = {}) const;
    // Throws Declined or a Violation.
    [[nodiscard]] Instance create(const std::vector<std::string>& changes = {}) const;
    // A path of this plugin's in the check's folder, the same in every pass. Nothing is made there.
    [[nodiscard]] std::filesystem::path place(const std::string& name) const;

    Probe& probe;
    const Task& task;
    const plugins::Plugin plugin;

private:
    config::Config m_given;
};

// Each runs one pass of its kind's rules, and returns the state for another, if it wants one.
using Contract = std::optional<Bytes>(const Subject& subject);
Contract check_cache;
Contract check_translator;
Contract check_scheduler;
Contract check_draw_policy;
Contract check_deployer;
Contract check_container;

config::Flags flags_of(const Task& task);

} // namespace preheat::plugin_check
