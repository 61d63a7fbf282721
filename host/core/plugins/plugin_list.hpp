#pragma once
#include "host/core/config/setting.hpp"
#include "host/core/plugins/code_file.hpp"

#include <preheat/plugin.h>

#include <optional>
#include <set>
#include <span>

namespace preheat::plugins {

// "cache", "translator", "scheduler", "draw_policy", "deployer", "container"
const char* kind_name(preheat_kind kind);

// A plugin whose tables have been checked. A copy keeps its library loaded.
struct Plugin {
    preheat_kind kind = 0;
    std::string name;
    std::string version;
    std::filesystem::path path;
    std::vector<config::Setting> settings;
    const preheat_plugin* abi = nullptr; // Null for a policy that is only listed.
    std::optional<platform::SharedLibrary> library;
    bool linked_in = false;
    CodeFile code;

    [[nodiscard]] bool is_policy() const { return kind == PREHEAT_KIND_SCHEDULER || kind == PREHEAT_KIND_DRAW_POLICY; }
};

// The plugins that can be chosen. A file that cannot be used is refused, and the others still load.
class PluginList {
public:
    // Of two plugins with one kind and name the first wins: `linked_in`, then `folders` in order.
    // A policy from a file is only listed, for that file may be written to at any time.
    // A file whose name starts with one of the `unwanted` kinds and '_' is not opened.
    PluginList(std::span<const preheat_library* const> linked_in, std::span<const std::filesystem::path> folders,
               std::vector<preheat_kind> unwanted = {});

    // Returns a copy with the policies that the folders hold now, loaded from private copies. A file that is refused
    // keeps the policies that it had.
    [[nodiscard]] PluginList with_current_policies() const;

    [[nodiscard]] const std::vector<std::filesystem::path>& folders() const { return m_folders; }
    [[nodiscard]] const std::vector<preheat_kind>& unwanted() const { return m_unwanted; }
    [[nodiscard]] const std::vector<Plugin>& plugins() const { return m_plugins; }
    // Returns a message for each file or plugin that was not loaded, with the file's name and the cause.
    [[nodiscard]] const std::vector<std::string>& refusals() const { return m_refusals; }
    // Returns a message for each plugin that is hidden by another of the same name.
    [[nodiscard]] const std::vector<std::string>& hidden() const { return m_hidden; }
    // Returns null if there is none. Letter case is ignored.
    [[nodiscard]] const Plugin* find(preheat_kind kind, std::string_view name) const;

    // Returns the host's settings and every plugin's. A setting that selects a plugin has the loaded ones as its
    // choices.
    [[nodiscard]] std::vector<config::Setting> settings() const;

private:
    PluginList() = default;

    std::vector<std::filesystem::path> files_in_folders();
    void add_file(const std::filesystem::path& file, LoadedFile (*load)(const std::filesystem::path&));
    void add(Plugin plugin);
    // `shared` has the fields that all plugins of `library` share.
    void add_library(const preheat_library* library, const Plugin& shared);

    std::vector<std::filesystem::path> m_folders;
    std::vector<preheat_kind> m_unwanted;
    std::vector<Plugin> m_plugins;
    std::vector<std::string> m_refusals;
    std::vector<std::string> m_hidden;
    std::set<std::filesystem::path> m_files_without_policy;
};

} // namespace preheat::plugins
