#include "host/plugins/catalog.hpp"

#include "host/base/error.hpp"
#include "host/config/host_settings.hpp"
#include "host/config/words.hpp"
#include "host/plugins/checks.hpp"

#include <algorithm>

namespace preheat::plugins {

const char* kind_name(preheat_kind kind) {
    constexpr std::array names{"unknown", "cache", "translator", "scheduler", "draw_policy", "deployer"};
    return names[kind < names.size() ? kind : 0];
}

Catalog::Catalog(std::span<const preheat_library* const> linked_in, std::span<const std::filesystem::path> folders) {
    for (const preheat_library* library : linked_in) {
        add_library(library, {.path = CodeFile::holding(library).path});
    }
    for (const std::filesystem::path& folder : folders) {
        if (!folder.empty()) {
            add_folder(folder);
        }
    }
}

void Catalog::add_folder(const std::filesystem::path& folder) {
    std::vector<std::filesystem::path> files;
    std::error_code error;
    std::filesystem::directory_iterator entry{folder, error};
    for (; !error && entry != std::filesystem::directory_iterator{}; entry.increment(error)) {
        if (platform::SharedLibrary::has_library_suffix(entry->path())) {
            files.push_back(entry->path());
        }
    }
    if (error) {
        m_refusals.push_back(format("{}: this plugin folder cannot be read: {}.", folder.string(), error.message()));
    }
    std::sort(files.begin(), files.end());
    for (const std::filesystem::path& file : files) {
        add_file(file);
    }
}

void Catalog::add_file(const std::filesystem::path& file) {
    try {
        const LoadedFile loaded = load_plugin_file(file);
        add_library(loaded.abi, {.path = file, .library = loaded.library, .code = loaded.code});
    } catch (const Error& error) {
        m_refusals.push_back(format("{}: not loaded: {}", file.string(), error.what()));
    }
}

void Catalog::add_library(const preheat_library* library, const Plugin& shared) {
    const auto add_refusal = [&](const Error& error, const std::string& advice) {
        m_refusals.push_back(format("{}: not loaded: {}{}", shared.path.string(), error.what(), advice));
    };
    try {
        check_library(library);
    } catch (const Error& error) {
        return add_refusal(error, "");
    }
    for (const preheat_plugin* abi : std::span{library->plugins, library->plugin_count}) {
        try {
            check_plugin(abi);
            Plugin plugin = shared;
            plugin.kind = abi->kind;
            plugin.name = abi->name;
            plugin.version = abi->version == nullptr ? "" : abi->version;
            plugin.settings = checked_settings(*abi);
            plugin.abi = abi;
            if (!plugin.library) {
                // A game may keep the tables anywhere, but not the code.
                plugin.code = CodeFile::holding(reinterpret_cast<const void*>(abi->create));
            }
            if (find(plugin.kind, plugin.name) == nullptr) {
                m_plugins.push_back(std::move(plugin));
            }
        } catch (const Error& error) {
            add_refusal(error, library->abi_minor <= PREHEAT_ABI_MINOR
                                   ? ""
                                   : format(" It was built for ABI {}.{}, so a newer Preheat may load it.",
                                            library->abi_major, library->abi_minor));
        }
    }
}

const Plugin* Catalog::find(preheat_kind kind, std::string_view name) const {
    const std::string wanted = config::lower(name);
    for (const Plugin& plugin : m_plugins) {
        if (plugin.kind == kind && plugin.name == wanted) {
            return &plugin;
        }
    }
    return nullptr;
}

std::vector<config::Setting> Catalog::settings() const {
    std::vector<config::Setting> settings = config::host_settings().all();
    const auto offer_plugins = [&](const config::Setting& selector, preheat_kind kind) {
        config::Setting& setting = *std::find_if(settings.begin(), settings.end(),
                                                 [&](const auto& other) { return other.name == selector.name; });
        setting.type = config::Type::choice;
        for (const Plugin& plugin : m_plugins) {
            if (plugin.kind == kind) {
                setting.choices.push_back(plugin.name);
            }
        }
    };
    offer_plugins(config::host_settings().cache_backend, PREHEAT_KIND_CACHE);
    for (const Plugin& plugin : m_plugins) {
        settings.insert(settings.end(), plugin.settings.begin(), plugin.settings.end());
    }
    return settings;
}

} // namespace preheat::plugins
