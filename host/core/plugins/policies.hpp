#pragma once
#include "host/core/base/log.hpp"
#include "host/core/platform/file_watch.hpp"
#include "host/core/platform/work_thread.hpp"
#include "host/core/plugins/selected_policies.hpp"

#include <mutex>

namespace preheat::plugins {

// Selects the policies again when an INI or a plugin's file changes. If either is broken, the old ones stay, and one
// log line says why. An old plugin is unloaded with the last pointer to its SelectedPolicies. [any thread]
class Policies {
public:
    // `config` was read with `flags`. It and `log` outlive this object.
    Policies(const PluginList& plugin_list, const config::Config& config, config::Flags flags, const Log& log);
    ~Policies();

    [[nodiscard]] std::shared_ptr<const SelectedPolicies> current() const;
    // Implements preheat_set. Throws an Error that says why a value is refused.
    void set(std::string_view name, const std::optional<std::string>& value, bool save);
    [[nodiscard]] bool needs_restart(const config::Setting& setting, const SelectedPolicies& selected) const;

private:
    void watch_files();
    void reload();
    // Throws an Error for a problem that the current selection does not have, unless it is with `changed_setting`.
    [[nodiscard]] std::shared_ptr<const SelectedPolicies>
    choose(const PluginList& plugin_list, const config::Flags& flags, const std::string& changed_setting = {}) const;
    void make_current(std::shared_ptr<const SelectedPolicies> selected);

    const config::Config& m_first_config;
    const Log& m_log;

    std::mutex m_changing; // Guards the next four members.
    config::Flags m_flags;
    PluginList m_plugin_list;
    std::set<std::string> m_problems; // Without their places, which an edit moves.
    std::set<std::string> m_logged_warnings;

    mutable std::mutex m_mutex;
    std::shared_ptr<const SelectedPolicies> m_current;

    std::optional<platform::FileWatch> m_watch;
    std::optional<platform::WorkThread> m_watcher;
};

} // namespace preheat::plugins
