#pragma once
#include "host/core/plugins/instance.hpp"

#include <preheat/draw_policy.h>
#include <preheat/scheduler.h>

namespace preheat::plugins {

// The scheduler and the draw policy that one configuration selects. It never changes, and keeps them loaded. Where
// one is missing, nothing is compiled before play, and every draw waits. [any thread]
class SelectedPolicies {
public:
    // `plugin_list` has its policies loaded. What has not changed since `earlier` keeps its instance.
    SelectedPolicies(const PluginList& plugin_list, config::Config config, const SelectedPolicies* earlier = nullptr);

    [[nodiscard]] const config::Config& config() const { return m_config; }
    [[nodiscard]] const std::vector<config::Setting>& settings() const { return m_settings; }
    // Says for each missing policy why it could not be started.
    [[nodiscard]] const std::vector<std::string>& failures() const { return m_failures; }

    // These return an empty name for a missing policy.
    [[nodiscard]] std::string scheduler_name() const;
    [[nodiscard]] std::string draw_policy_name() const;
    // The hash changes with anything that could make the scheduler answer differently.
    [[nodiscard]] Hash scheduler_identity() const;

    [[nodiscard]] preheat_placement place(const preheat_work_item& item) const;
    // Returns whether the scheduler puts any kind of work before play. The work must then be listed at the start.
    [[nodiscard]] bool may_delay_play() const;
    [[nodiscard]] uint32_t workers(const preheat_machine& machine) const;
    [[nodiscard]] uint32_t wait_us(const preheat_late_draw& draw) const;
    [[nodiscard]] uint32_t dispatch_wait_ms() const { return m_dispatch_wait_ms; }

private:
    struct Running {
        Hash version; // Of its code, and of the settings that apply at once.
        std::shared_ptr<const Instance> instance;
    };

    [[nodiscard]] std::string chosen(const config::Setting& selector) const;
    Running start(const PluginList& plugin_list, preheat_kind kind, const std::string& name, const Running* earlier);

    config::Config m_config;
    std::vector<config::Setting> m_settings;
    std::vector<std::string> m_failures;
    uint32_t m_dispatch_wait_ms;
    Running m_scheduler;
    Running m_draw_policy;
};

} // namespace preheat::plugins
