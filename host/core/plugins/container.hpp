#pragma once
#include "host/core/plugins/instance.hpp"

#include <preheat/container.h>

#include <mutex>

namespace preheat::plugins {

// A container plugin. [any thread]
class Container {
public:
    Container(const Plugin& plugin, const config::Config& config) : m_instance(plugin, config) {}

    [[nodiscard]] const std::string& name() const { return m_instance.plugin().name; }
    // Hashes its code and its settings. The first call may read the plugin's file.
    [[nodiscard]] const Hash& identity() const;

    // Returns none for a source that is no pack of this container's. What the result implies is filled in.
    [[nodiscard]] std::optional<preheat_pack> recognise(const preheat_source& source, ByteView head) const;
    // The plugin's failure is an Error with its own message.
    void list(const preheat_source& source, const preheat_pack& pack, const preheat_pack_visitor& visitor) const;

private:
    [[nodiscard]] const preheat_container& table() const { return m_instance.table<preheat_container>(); }

    Instance m_instance;
    mutable std::once_flag m_identified;
    mutable Hash m_identity;
};

// Every container of a plugin list, in its order. [any thread]
class Containers {
public:
    // One that cannot be created is left out, and its reason is in problems().
    Containers(const PluginList& plugin_list, const config::Config& config);

    [[nodiscard]] const std::vector<std::unique_ptr<Container>>& all() const { return m_all; }
    [[nodiscard]] const std::vector<std::string>& problems() const { return m_problems; }

private:
    std::vector<std::unique_ptr<Container>> m_all;
    std::vector<std::string> m_problems;
};

} // namespace preheat::plugins
