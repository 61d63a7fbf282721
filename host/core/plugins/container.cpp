#include "host/core/plugins/container.hpp"

#include "host/core/plugins/abi.hpp"

#include <preheat/plugin.hpp>

namespace preheat::plugins {

const Hash& Container::identity() const {
    std::call_once(m_identified, [&] {
        const char* code_id = table().code_id;
        const Hash code =
            code_id != nullptr && *code_id != '\0' ? hash_bytes(code_id) : m_instance.plugin().code.hash();
        m_identity = hash_after(hash_after(code, name()), m_instance.settings_hash().view());
    });
    return m_identity;
}

std::optional<preheat_pack> Container::recognise(const preheat_source& source, ByteView head) const {
    preheat_pack pack{.struct_size = sizeof(preheat_pack)};
    table().recognise(m_instance.self(), &source, bytes_of(head), &pack);
    if (pack.access == PREHEAT_ACCESS_NONE) {
        return std::nullopt;
    }
    if (pack.start != 0 || pack.is_searched_too != 0 || pack.access > PREHEAT_ACCESS_ANY_ORDER) {
        pack.access = PREHEAT_ACCESS_ANY_ORDER;
    }
    return pack;
}

void Container::list(const preheat_source& source, const preheat_pack& pack,
                     const preheat_pack_visitor& visitor) const {
    std::string message;
    const preheat_sink error = sink_into(message);
    if (const preheat_status status = table().list(m_instance.self(), &source, &pack, &visitor, &error);
        status != PREHEAT_OK) {
        throw error_from(status, message);
    }
}

Containers::Containers(const PluginList& plugin_list, const config::Config& config) {
    for (const Plugin& plugin : plugin_list.plugins()) {
        try {
            if (plugin.kind == PREHEAT_KIND_CONTAINER) {
                m_all.push_back(std::make_unique<Container>(plugin, config));
            }
        } catch (const Error& error) {
            m_problems.emplace_back(error.what());
        }
    }
}

} // namespace preheat::plugins
