#pragma once
#include "host/core/base/error.hpp"
#include "host/core/base/hash.hpp"
#include "host/core/config/config.hpp"
#include "host/core/plugins/plugin_list.hpp"

namespace preheat::plugins {

// A plugin's `create` has failed. The message names the plugin and gives its reason.
struct CreateError : Error {
    CreateError(const std::string& message, preheat_status status, bool has_reason)
        : Error(message, status), plugin_gave_reason(has_reason) {}
    bool plugin_gave_reason;
};

// A plugin, created with the values that its settings have now.
class Instance {
public:
    // Throws a CreateError.
    Instance(Plugin plugin, const config::Config& config);
    Instance(const Instance&) = delete;
    Instance& operator=(const Instance&) = delete;
    ~Instance();

    [[nodiscard]] const Plugin& plugin() const { return m_plugin; }
    [[nodiscard]] void* self() const { return m_self; }
    template <class Table> [[nodiscard]] const Table& table() const {
        return *static_cast<const Table*>(m_plugin.abi->table);
    }
    // Returns null if the plugin does not have it.
    template <class Table> [[nodiscard]] const Table* extension(const char* name) const {
        const auto find = m_plugin.abi->extension;
        const auto* found = static_cast<const Table*>(find != nullptr ? find(name) : nullptr);
        return found != nullptr && found->struct_size >= sizeof(Table) ? found : nullptr;
    }
    // The hash covers the names and values of its settings.
    [[nodiscard]] const Hash& settings_hash() const { return m_settings_hash; }

private:
    Plugin m_plugin;
    Hash m_settings_hash;
    void* m_self = nullptr;
};

} // namespace preheat::plugins
