#include "host/core/plugins/selected_policies.hpp"

#include "host/core/base/error.hpp"
#include "host/core/base/packing.hpp"
#include "host/core/config/host_settings.hpp"

#include <algorithm>
#include <mutex>

namespace preheat::plugins {
namespace {

using config::host_settings;

// An instance ends on whichever thread used it last, and the ABI allows one control thread at a time.
std::shared_ptr<const Instance> create(const Plugin& plugin, const config::Config& config) {
    static std::mutex control;
    std::unique_lock creating{control};
    const auto* instance = new Instance{plugin, config};
    creating.unlock();
    return {instance, [](const Instance* ended) {
                const std::lock_guard destroying{control};
                delete ended;
            }};
}

} // namespace

SelectedPolicies::SelectedPolicies(const PluginList& plugin_list, config::Config config,
                                   const SelectedPolicies* earlier)
    : m_config(std::move(config)), m_settings(plugin_list.settings()),
      m_dispatch_wait_ms(static_cast<uint32_t>(m_config.number(host_settings().dispatch_wait_ms))) {
    m_scheduler = start(plugin_list, PREHEAT_KIND_SCHEDULER, chosen(host_settings().scheduler),
                        earlier != nullptr ? &earlier->m_scheduler : nullptr);
    std::string draw_policy = chosen(host_settings().draw_policy);
    if (draw_policy.empty() && m_scheduler.instance) {
        draw_policy = m_scheduler.instance->table<preheat_scheduler>().default_draw_policy;
    }
    if (!draw_policy.empty()) {
        m_draw_policy = start(plugin_list, PREHEAT_KIND_DRAW_POLICY, draw_policy,
                              earlier != nullptr ? &earlier->m_draw_policy : nullptr);
    }
}

std::string SelectedPolicies::chosen(const config::Setting& selector) const {
    return m_config.text(config::find_setting(m_settings, selector.name));
}

SelectedPolicies::Running SelectedPolicies::start(const PluginList& plugin_list, preheat_kind kind,
                                                  const std::string& name, const Running* earlier) {
    try {
        const Plugin* plugin = plugin_list.find(kind, name);
        if (plugin == nullptr) {
            fail("no {} plugin named \"{}\" is installed", kind_name(kind), name);
        }
        Hash version = hash_of(plugin->name, plugin->code.version);
        for (const config::Setting& setting : plugin->settings) {
            version = hash_after(version, setting.applies_at_once ? m_config.text(setting) : "");
        }
        return earlier != nullptr && earlier->version == version ? *earlier
                                                                 : Running{version, create(*plugin, m_config)};
    } catch (const Error& error) {
        m_failures.emplace_back(error.what());
        return {};
    }
}

std::string SelectedPolicies::scheduler_name() const {
    return m_scheduler.instance ? m_scheduler.instance->plugin().name : "";
}

std::string SelectedPolicies::draw_policy_name() const {
    return m_draw_policy.instance ? m_draw_policy.instance->plugin().name : "";
}

Hash SelectedPolicies::scheduler_identity() const {
    return m_scheduler.instance ? hash_of(m_scheduler.version, m_scheduler.instance->settings_hash()) : Hash{};
}

preheat_placement SelectedPolicies::place(const preheat_work_item& item) const {
    preheat_placement placement{};
    if (const Instance* scheduler = m_scheduler.instance.get()) {
        scheduler->table<preheat_scheduler>().place(scheduler->self(), &item, &placement);
    }
    return placement;
}

bool SelectedPolicies::may_delay_play() const {
    preheat_work_item item{sizeof item};
    for (item.kind = PREHEAT_WORK_TRANSLATION; item.kind <= PREHEAT_WORK_PIPELINE; ++item.kind) {
        for (item.stage = PREHEAT_STAGE_UNKNOWN; item.stage <= PREHEAT_STAGE_MESH; ++item.stage) {
            for (uint32_t bits = 0; bits != 32; ++bits) {
                item.area = bits & 3;
                item.variant = bits >> 2 & 1;
                item.listed = bits >> 3 & 1;
                item.seen_in_play = bits >> 4 & 1;
                item.first_use = item.listed + item.seen_in_play != 0 ? 0 : UINT32_MAX;
                if (place(item).before_play != 0) {
                    return true;
                }
            }
        }
    }
    return false;
}

uint32_t SelectedPolicies::workers(const preheat_machine& machine) const {
    const Instance* scheduler = m_scheduler.instance.get();
    const uint32_t wanted =
        scheduler != nullptr ? scheduler->table<preheat_scheduler>().workers(scheduler->self(), &machine) : 1;
    return std::clamp(wanted, machine.playing != 0 ? 0U : 1U, machine.cores);
}

uint32_t SelectedPolicies::wait_us(const preheat_late_draw& draw) const {
    const Instance* policy = m_draw_policy.instance.get();
    return policy != nullptr ? policy->table<preheat_draw_policy>().wait_us(policy->self(), &draw)
                             : PREHEAT_WAIT_UNTIL_READY;
}

} // namespace preheat::plugins
