#include "host/core/plugins/plugin_list.hpp"

#include "host/core/base/c_text.hpp"
#include "host/core/base/error.hpp"
#include "host/core/config/host_settings.hpp"
#include "host/core/config/words.hpp"
#include "host/core/plugins/checks.hpp"

#include <algorithm>

namespace preheat::plugins {

const char* kind_name(preheat_kind kind) {
    constexpr std::array names{"unknown", "cache", "translator", "scheduler", "draw_policy", "deployer", "container"};
    return names[kind < names.size() ? kind : 0];
}

PluginList::PluginList(std::span<const preheat_library* const> linked_in,
                       std::span<const std::filesystem::path> folders, std::vector<preheat_kind> unwanted)
    : m_unwanted(std::move(unwanted)) {
    for (const preheat_library* library : linked_in) {
        add_library(library, {.path = CodeFile::holding(library).path, .linked_in = true});
    }
    for (const std::filesystem::path& folder : folders) {
        if (std::error_code ignored; !folder.empty()) {
            m_folders.push_back(absolute(folder, ignored));
        }
    }
    for (const std::filesystem::path& file : files_in_folders()) {
        add_file(file, load_plugin_file);
    }
    for (Plugin& plugin : m_plugins) {
        if (plugin.is_policy() && !plugin.linked_in) {
            plugin.abi = nullptr;
            plugin.library.reset();
        }
    }
}

PluginList PluginList::with_current_policies() const {
    PluginList now;
    now.m_folders = m_folders;
    now.m_unwanted = m_unwanted;
    now.m_files_without_policy = m_files_without_policy;
    std::ranges::copy_if(m_plugins, std::back_inserter(now.m_plugins),
                         [](const Plugin& plugin) { return !plugin.is_policy() || plugin.linked_in; });
    for (const std::filesystem::path& file : now.files_in_folders()) {
        std::vector<Plugin> before;
        std::ranges::copy_if(m_plugins, std::back_inserter(before), [&](const Plugin& plugin) {
            return plugin.is_policy() && plugin.library && plugin.path == file;
        });
        if (!m_files_without_policy.contains(file) && (before.empty() || !before.front().code.is_current())) {
            const size_t refusals = now.m_refusals.size();
            now.add_file(file, load_private_copy);
            before.resize(now.m_refusals.size() != refusals ? before.size() : 0);
        }
        for (Plugin& plugin : before) {
            now.add(std::move(plugin));
        }
    }
    return now;
}

std::vector<std::filesystem::path> PluginList::files_in_folders() {
    std::vector<std::filesystem::path> files;
    for (const std::filesystem::path& folder : m_folders) {
        const auto first = std::ssize(files);
        std::error_code error;
        std::filesystem::directory_iterator entry{folder, error};
        for (; !error && entry != std::filesystem::directory_iterator{}; entry.increment(error)) {
            const auto is_named_as = [name = entry->path().filename().string()](preheat_kind kind) {
                return name.starts_with(std::string{kind_name(kind)} + '_');
            };
            if (platform::SharedLibrary::has_library_suffix(entry->path()) &&
                std::ranges::none_of(m_unwanted, is_named_as)) {
                files.push_back(entry->path());
            }
        }
        if (error) {
            m_refusals.push_back(
                format("{}: this plugin folder cannot be read: {}.", folder.string(), error.message()));
        }
        std::sort(files.begin() + first, files.end());
    }
    return files;
}

void PluginList::add_file(const std::filesystem::path& file, LoadedFile (*load)(const std::filesystem::path&)) {
    try {
        const LoadedFile loaded = load(file);
        add_library(loaded.abi, {.path = file, .library = loaded.library, .code = loaded.code});
    } catch (const Error& error) {
        m_refusals.push_back(format("{}: not loaded: {}", file.string(), error.what()));
    }
}

void PluginList::add(Plugin plugin) {
    if (const Plugin* winner = find(plugin.kind, plugin.name); winner == nullptr) {
        m_plugins.push_back(std::move(plugin));
    } else if (winner->path != plugin.path) {
        m_hidden.push_back(format("the {} \"{}\" of {} is used, and not that of {}", kind_name(plugin.kind),
                                  plugin.name, winner->path.string(), plugin.path.string()));
    }
}

void PluginList::add_library(const preheat_library* library, const Plugin& shared) {
    const auto add_refusal = [&](const Error& error, const std::string& advice) {
        m_refusals.push_back(format("{}: not loaded: {}{}", shared.path.string(), error.what(), advice));
    };
    try {
        check_library(library);
    } catch (const Error& error) {
        return add_refusal(error, "");
    }
    size_t other_kinds = 0;
    for (const preheat_plugin* abi : std::span{library->plugins, library->plugin_count}) {
        try {
            check_plugin(abi);
            Plugin plugin = shared;
            plugin.kind = abi->kind;
            plugin.name = abi->name;
            plugin.version = text_of(abi->version);
            plugin.settings = checked_settings(*abi);
            plugin.abi = abi;
            if (plugin.linked_in) {
                // A game may keep the tables anywhere, but not the code.
                plugin.code = CodeFile::holding(reinterpret_cast<const void*>(abi->create));
            }
            other_kinds += plugin.is_policy() ? 0 : 1;
            add(std::move(plugin));
        } catch (const Error& error) {
            add_refusal(error, library->abi_minor <= PREHEAT_ABI_MINOR
                                   ? ""
                                   : format(" It was built for ABI {}.{}, so a newer Preheat may load it.",
                                            library->abi_major, library->abi_minor));
        }
    }
    if (other_kinds == library->plugin_count) {
        m_files_without_policy.insert(shared.path);
    }
}

const Plugin* PluginList::find(preheat_kind kind, std::string_view name) const {
    const std::string wanted = config::lower(name);
    const auto found =
        std::ranges::find_if(m_plugins, [&](auto& one) { return one.kind == kind && one.name == wanted; });
    return found != m_plugins.end() ? &*found : nullptr;
}

std::vector<config::Setting> PluginList::settings() const {
    std::vector<config::Setting> settings = config::host_settings().all();
    const auto offer_plugins = [&](const config::Setting& selector, preheat_kind kind) {
        config::Setting& setting = *std::ranges::find(settings, selector.name, &config::Setting::name);
        setting.type = config::Type::choice;
        for (const Plugin& plugin : m_plugins) {
            if (plugin.kind == kind) {
                setting.choices.push_back(plugin.name);
            }
        }
    };
    const config::HostSettings& host = config::host_settings();
    offer_plugins(host.scheduler, PREHEAT_KIND_SCHEDULER);
    offer_plugins(host.draw_policy, PREHEAT_KIND_DRAW_POLICY);
    offer_plugins(host.cache_backend, PREHEAT_KIND_CACHE);
    offer_plugins(host.cache_shared, PREHEAT_KIND_CACHE);
    offer_plugins(host.deployer, PREHEAT_KIND_DEPLOYER);
    for (const Plugin& plugin : m_plugins) {
        settings.insert(settings.end(), plugin.settings.begin(), plugin.settings.end());
    }
    return settings;
}

} // namespace preheat::plugins
