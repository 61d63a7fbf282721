#pragma once
#include "host/core/base/program.hpp"
#include "host/core/plugins/container.hpp"

#include <preheat/translator.h>

#include <mutex>

namespace preheat::plugins {

// A translator plugin behind C++ types. Its failure is an Error with its own message. An exception from a callback
// is stored until the plugin has returned, then thrown. [any thread]
class Translator {
public:
    using Found = std::function<void(uint64_t offset, const Program& program)>;

    Translator(const Plugin& plugin, const config::Config& config);

    [[nodiscard]] const std::string& name() const { return m_instance.plugin().name; }
    // Hashes its code, its settings and what the instance adds: all that a result depends on, besides the program and
    // the answers. The first call may read the plugin's file.
    [[nodiscard]] const Hash& identity() const;
    // Throws an Error with PREHEAT_UNAVAILABLE if the instance could not give its identity.
    void require_available() const;
    // Whether the answers to such questions are parts of the game, such as a file's text.
    [[nodiscard]] bool is_content(std::string_view topic) const;
    [[nodiscard]] bool translates(std::string_view format) const;
    [[nodiscard]] bool finds() const { return table().find != nullptr; }
    [[nodiscard]] bool finishes() const { return table().finish != nullptr; }

    // Returns the offset to resume at, as <preheat/translator.h> says.
    [[nodiscard]] uint64_t find(const preheat_file_piece& piece, const Found& found) const;
    // The result starts like SPIR-V and is whole words, or this throws.
    [[nodiscard]] Stage translate(const Program& program, const Answerer& answerer) const;
    // `previous` is null for a pipeline's first stage.
    [[nodiscard]] Stage finish(const Stage& stage, const Stage* previous, ByteView state) const;

private:
    [[nodiscard]] const preheat_translator& table() const { return m_instance.table<preheat_translator>(); }

    Instance m_instance;
    std::vector<std::string> m_formats;
    std::vector<std::string> m_content_topics{PREHEAT_TOPIC_INCLUDE};
    mutable std::once_flag m_identified;
    mutable Hash m_identity;
    mutable std::optional<std::string> m_why_unavailable;
};

// Every translator of a plugin list, in its order, and the containers that unpack files for them. [any thread]
class Translators {
public:
    // One that cannot be created is left out, and its reason is in problems().
    Translators(const PluginList& plugin_list, const config::Config& config);

    [[nodiscard]] const std::vector<std::unique_ptr<Translator>>& all() const { return m_all; }
    [[nodiscard]] const Containers& containers() const { return m_containers; }
    [[nodiscard]] const std::vector<std::string>& problems() const { return m_problems; }
    // Returns the first that translates `format`. Throws an Error if none does.
    [[nodiscard]] const Translator& for_format(std::string_view format) const;
    [[nodiscard]] bool take(std::string_view format) const;

private:
    std::vector<std::unique_ptr<Translator>> m_all;
    Containers m_containers;
    std::vector<std::string> m_problems;
};

} // namespace preheat::plugins
