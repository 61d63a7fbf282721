// The C++ helper for a translator plugin. <preheat/translator.h> has the contract. The class has any of:
//
//   static constexpr const char* formats; // With `translate`.
//   static constexpr const char* code_id;
//   static constexpr const char* content_topics;          // PREHEAT_TRANSLATOR_CONTENT
//   Status identify(const preheat_sink& identity) const; // PREHEAT_TRANSLATOR_IDENTITY
//   Status find(const preheat_file_piece&, const Finds&, uint64_t& resume) const;
//   Status translate(const preheat_program&, const Questions&, const preheat_stage_sinks&) const;
//   Status finish(const preheat_finish_inputs&, const preheat_stage_sinks&) const;
#pragma once
#include <preheat/plugin.hpp>
#include <preheat/translator.h>

#include <cstddef>
#include <initializer_list>

namespace preheat {

class Finds {
public:
    explicit Finds(const preheat_finds& finds) : m_finds(finds) {}

    void add(uint64_t offset, const char* format_name, preheat_stage_kind stage, std::string_view bytes,
             const char* entry = "") const {
        const preheat_program program{sizeof(preheat_program), stage, format_name, entry, bytes_of(bytes)};
        m_finds.found(m_finds.context, offset, &program);
    }

private:
    const preheat_finds& m_finds;
};

// Null if the host gives none. Ask it through Questions.
inline const preheat_answerer* includes_of(const preheat_file_piece& piece) {
    return piece.struct_size > offsetof(preheat_file_piece, includes) ? piece.includes : nullptr;
}

inline void pass_over(const preheat_file_piece& piece, std::string_view reason) {
    if (piece.struct_size > offsetof(preheat_file_piece, passed_over) && piece.passed_over != nullptr) {
        write(*piece.passed_over, reason);
    }
}

inline constexpr preheat_answer no_such_thing{PREHEAT_REPLY_NONE, {}};

inline preheat_answer given(std::string_view bytes) {
    return {PREHEAT_REPLY_GIVEN, bytes_of(bytes)};
}

class Questions {
public:
    struct Question {
        const char* topic = nullptr;
        const char* name = "";
        std::initializer_list<uint64_t> indices{};
        preheat_answer fallback{};
        preheat_answer alternative{};
    };
    struct Answer {
        preheat_reply reply = PREHEAT_REPLY_UNKNOWN;
        std::string bytes;
    };

    explicit Questions(const preheat_answerer& host) : m_host(host) {}

    [[nodiscard]] Answer ask(const Question& asked) const {
        const preheat_question question{.struct_size = sizeof(preheat_question),
                                        .index_count = static_cast<uint32_t>(asked.indices.size()),
                                        .indices = asked.indices.begin(),
                                        .topic = asked.topic,
                                        .name = asked.name,
                                        .fallback = asked.fallback,
                                        .alternative = asked.alternative};
        Answer answer;
        const preheat_sink sink = sink_into(answer.bytes);
        answer.reply = m_host.ask(m_host.context, &question, &sink);
        return answer;
    }

private:
    const preheat_answerer& m_host;
};

namespace detail {

template <class Plugin> preheat_translator translator_table() {
    preheat_translator table{};
    table.struct_size = sizeof table;
    if constexpr (requires { Plugin::code_id; }) {
        table.code_id = Plugin::code_id;
    }
    if constexpr (requires { &Plugin::find; }) {
        table.find = [](const void* self, const preheat_file_piece* piece, const preheat_finds* finds, uint64_t* resume,
                        const preheat_sink* error) {
            return guarded(error,
                           [&] { return static_cast<const Plugin*>(self)->find(*piece, Finds{*finds}, *resume); });
        };
    }
    if constexpr (requires { &Plugin::translate; }) {
        table.formats = Plugin::formats;
        table.translate = [](const void* self, const preheat_program* program, const preheat_answerer* host,
                             const preheat_stage_sinks* stage, const preheat_sink* error) {
            return guarded(
                error, [&] { return static_cast<const Plugin*>(self)->translate(*program, Questions{*host}, *stage); });
        };
    }
    if constexpr (requires { &Plugin::finish; }) {
        table.finish = [](const void* self, const preheat_finish_inputs* inputs, const preheat_stage_sinks* stage,
                          const preheat_sink* error) {
            return guarded(error, [&] { return static_cast<const Plugin*>(self)->finish(*inputs, *stage); });
        };
    }
    return table;
}

template <class Plugin> const void* translator_extension([[maybe_unused]] const char* name) {
    if constexpr (requires { &Plugin::identify; }) {
        static constexpr preheat_translator_identity table{
            sizeof(preheat_translator_identity),
            [](const void* self, const preheat_sink* identity, const preheat_sink* error) {
                return guarded(error, [&] { return static_cast<const Plugin*>(self)->identify(*identity); });
            }};
        if (std::string_view{name} == PREHEAT_TRANSLATOR_IDENTITY) {
            return &table;
        }
    }
    if constexpr (requires { Plugin::content_topics; }) {
        static constexpr preheat_translator_content table{sizeof(preheat_translator_content), Plugin::content_topics};
        if (std::string_view{name} == PREHEAT_TRANSLATOR_CONTENT) {
            return &table;
        }
    }
    return nullptr;
}

template <class Plugin>
inline constexpr FindExtension find_extension<Plugin, preheat_translator> = translator_extension<Plugin>;

} // namespace detail
} // namespace preheat

// PREHEAT_TRANSLATOR(Class, "name", "version", settings...)
#define PREHEAT_TRANSLATOR(Plugin, ...)                                                                                \
    PREHEAT_DETAIL_EXPORT(Plugin, PREHEAT_KIND_TRANSLATOR, translator_table, __VA_ARGS__)
