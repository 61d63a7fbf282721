#pragma once
#include "host/config/setting.hpp"
#include "host/plugins/code_file.hpp"

#include <preheat/plugin.h>

#include <optional>
#include <span>

namespace preheat::plugins {

// "cache", "translator", "scheduler", "draw_policy", "deployer"
const char* kind_name(preheat_kind kind);

// A plugin whose tables have been checked. A copy keeps its library loaded.
struct Plugin {
    preheat_kind kind = 0;
    std::string name;
    std::string version;
    std::filesystem::path path;
    std::vector<config::Setting> settings;
    const preheat_plugin* abi = nullptr;
    std::optional<platform::SharedLibrary> library; // None if it is linked into the game.
    CodeFile code;
};

// The plugins that can be chosen. A file that cannot be used is refused, and the others still load.
class Catalog {
public:
    // Of two plugins with one kind and name the first wins: `linked_in`, then `folders` in order.
    Catalog(std::span<const preheat_library* const> linked_in, std::span<const std::filesystem::path> folders);

    [[nodiscard]] const std::vector<Plugin>& plugins() const { return m_plugins; }
    // One message for each, with the file's name and the cause.
    [[nodiscard]] const std::vector<std::string>& refusals() const { return m_refusals; }
    // Null if there is none. Letter case is ignored.
    [[nodiscard]] const Plugin* find(preheat_kind kind, std::string_view name) const;

    // The host's settings and every plugin's. A setting that selects a plugin has the loaded ones as its choices.
    [[nodiscard]] std::vector<config::Setting> settings() const;

private:
    void add_folder(const std::filesystem::path& folder);
    void add_file(const std::filesystem::path& file);
    // `shared` has the fields that all plugins of `library` share.
    void add_library(const preheat_library* library, const Plugin& shared);

    std::vector<Plugin> m_plugins;
    std::vector<std::string> m_refusals;
};

} // namespace preheat::plugins
