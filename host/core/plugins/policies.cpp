#include "host/core/plugins/policies.hpp"

#include "host/core/base/error.hpp"
#include "host/core/config/host_settings.hpp"
#include "host/core/config/save_setting.hpp"
#include "host/core/config/words.hpp"

#include <algorithm>

namespace preheat::plugins {
namespace {

std::vector<config::Problem> problems_of(const SelectedPolicies& selected) {
    std::vector<config::Problem> problems = selected.config().problems(selected.settings());
    for (const std::string& failure : selected.failures()) {
        problems.push_back({.origin = {.text = ""}, .cause = failure});
    }
    return problems;
}

// Plugins that were not loaded have declared no settings, and cannot be chosen.
bool concerns_unwanted(const std::string& setting, const PluginList& plugin_list) {
    return std::ranges::any_of(plugin_list.unwanted(), [&](preheat_kind kind) {
        return setting.starts_with(format("{}.", kind_name(kind))) ||
               (kind == PREHEAT_KIND_DEPLOYER && setting == config::host_settings().deployer.name);
    });
}

// An editor empties or removes a file just before it writes the new one.
bool has_content(const std::filesystem::path& file) {
    std::error_code error;
    return file_size(file, error) != 0 && !error;
}

} // namespace

Policies::Policies(const PluginList& plugin_list, const config::Config& config, config::Flags flags, const Log& log)
    : m_first_config(config), m_log(log), m_flags(std::move(flags)), m_plugin_list(plugin_list.with_current_policies()),
      m_logged_warnings(plugin_list.refusals().begin(), plugin_list.refusals().end()) {
    // The game may change its working folder.
    for (std::filesystem::path* path : {&m_flags.file, &m_flags.cache_dir}) {
        *path = path->empty() ? *path : absolute(*path);
    }
    make_current(std::make_shared<SelectedPolicies>(m_plugin_list, config));
    for (const std::string& failure : m_current->failures()) {
        log.warn("{}", failure);
    }
    try {
        m_watch.emplace(config.files(), m_plugin_list.folders());
        using Thread = platform::WorkThread;
        m_watcher.emplace([this] { watch_files(); },
                          Thread::Options{Thread::Priority::as_creator, Thread::Stack::ordinary});
    } catch (const std::exception& error) {
        log.warn("an edit of the INI will apply at the next start only, because {}", error.what());
    }
}

Policies::~Policies() {
    if (m_watch) {
        m_watch->stop();
    }
}

std::shared_ptr<const SelectedPolicies> Policies::current() const {
    const std::lock_guard lock{m_mutex};
    return m_current;
}

bool Policies::needs_restart(const config::Setting& setting, const SelectedPolicies& selected) const {
    return !setting.applies_at_once && selected.config().text(setting) != m_first_config.text(setting);
}

std::shared_ptr<const SelectedPolicies> Policies::choose(const PluginList& plugin_list, const config::Flags& flags,
                                                         const std::string& changed_setting) const {
    auto selected = std::make_shared<SelectedPolicies>(plugin_list, config::Config{flags}, current().get());
    for (const config::Problem& problem : problems_of(*selected)) {
        const bool is_replaced = !changed_setting.empty() && problem.setting == changed_setting;
        if (!m_problems.contains(problem.cause) && !is_replaced && !concerns_unwanted(problem.setting, plugin_list)) {
            refuse("{}", problem.message());
        }
    }
    return selected;
}

void Policies::make_current(std::shared_ptr<const SelectedPolicies> selected) {
    m_problems.clear();
    for (const config::Problem& problem : problems_of(*selected)) {
        m_problems.insert(problem.cause);
    }
    if (const auto old = current()) {
        for (const config::Setting& setting : selected->settings()) {
            if (needs_restart(setting, *selected) && selected->config().text(setting) != old->config().text(setting)) {
                m_log.warn("{}: this change applies when the game is started again", setting.name);
            }
        }
    }
    m_log.debug("the scheduler is \"{}\", and the draw policy \"{}\"", selected->scheduler_name(),
                selected->draw_policy_name());
    const std::lock_guard lock{m_mutex};
    m_current.swap(selected);
}

void Policies::watch_files() {
    while (m_watch->wait()) {
        try {
            reload();
        } catch (const std::exception& error) {
            m_log.warn("the settings stay as they were: {}", error.what());
        }
    }
}

void Policies::reload() {
    const std::lock_guard lock{m_changing};
    PluginList plugin_list = m_plugin_list.with_current_policies();
    std::set warnings(plugin_list.refusals().begin(), plugin_list.refusals().end());
    std::shared_ptr<const SelectedPolicies> selected;
    try {
        selected = choose(plugin_list, m_flags);
    } catch (const Error& error) {
        warnings.insert(format("the settings stay as they were: {}", error.what()));
    }
    const auto old = current();
    const bool had_ini = std::ranges::any_of(old->settings(), [&](const config::Setting& setting) {
        return old->config().value(setting).origin.source == config::Origin::Source::players_ini;
    });
    if ((had_ini && !has_content(old->config().file())) || m_watch->changed_again()) {
        return;
    }
    for (const std::string& warning : warnings) {
        if (!m_logged_warnings.contains(warning)) {
            m_log.warn("{}", warning);
        }
    }
    m_logged_warnings = std::move(warnings);
    if (selected) {
        m_plugin_list = std::move(plugin_list);
        make_current(std::move(selected));
    }
}

void Policies::set(std::string_view name, const std::optional<std::string>& value, bool save) {
    const std::lock_guard lock{m_changing};
    const auto old = current();
    const config::Setting& setting = config::find_setting(old->settings(), name);
    config::Flags flags = m_flags;
    std::erase_if(flags.overrides, [&](const std::string& assignment) {
        return config::lower(config::trim(assignment.substr(0, assignment.find('=')))) == setting.name;
    });
    config::Flags trial = flags;
    if (value) {
        try {
            config::plain_items(
                setting,
                {.value = *value, .written = config::Written::as_argument, .folder = std::filesystem::current_path()});
        } catch (const Error& error) {
            refuse("{}: {}", setting.name, error.what());
        }
        trial.overrides.push_back(format("{}={}", setting.name, *value));
    }
    auto selected = choose(m_plugin_list, trial, setting.name);
    if (save) {
        value ? config::save_setting(old->config(), setting, *value) : config::forget_setting(old->config(), setting);
        selected = std::make_shared<SelectedPolicies>(m_plugin_list, config::Config{flags}, selected.get());
    }
    m_flags = save ? flags : trial;
    make_current(std::move(selected));
}

} // namespace preheat::plugins
