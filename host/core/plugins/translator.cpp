#include "host/core/plugins/translator.hpp"

#include "host/core/base/c_text.hpp"
#include "host/core/config/words.hpp"
#include "host/core/plugins/abi.hpp"
#include "host/core/plugins/deferred_exception.hpp"

#include <preheat/plugin.hpp>

#include <algorithm>

namespace preheat::plugins {
namespace {

// Makes one call into a plugin, whose last argument takes the reason for a failure. A callback's exception comes first.
template <class Function, class... Argument>
void call(const DeferredException& callback, Function function, Argument... arguments) {
    std::string message;
    const preheat_sink error = sink_into(message);
    const preheat_status status = function(arguments..., &error);
    callback.rethrow();
    if (status != PREHEAT_OK) {
        throw error_from(status, message);
    }
}

struct Translating : DeferredException {
    const Answerer& answerer;
};

preheat_reply answer_question(void* context, const preheat_question* question, const preheat_sink* sink) {
    auto& translating = *static_cast<Translating*>(context);
    preheat_reply reply = PREHEAT_REPLY_UNKNOWN;
    translating.callback([&] {
        const Answer answer = translating.answerer(question_from(*question));
        if (answer.reply == PREHEAT_REPLY_GIVEN) {
            write(*sink, answer.bytes);
        }
        if (answer.reply == PREHEAT_REPLY_GIVEN || answer.reply == PREHEAT_REPLY_NONE) {
            reply = answer.reply;
        }
    });
    return reply;
}

preheat_stage_sinks sinks_into(Stage& stage) {
    return {sizeof(preheat_stage_sinks), sink_into(stage.spirv), sink_into(stage.translator_data)};
}

preheat_stage_bytes bytes_of_stage(const Stage& stage) {
    return {bytes_of(stage.spirv), bytes_of(stage.translator_data)};
}

void check_spirv(const Stage& stage, const std::string& translator) {
    constexpr uint32_t magic = 0x07230203;
    constexpr size_t header_bytes = 20;
    const Bytes& spirv = stage.spirv;
    if (spirv.size() < header_bytes || spirv.size() % 4 != 0 || std::memcmp(spirv.data(), &magic, sizeof magic) != 0) {
        fail("translator.{}: its result, of {} bytes, is not SPIR-V.", translator, spirv.size());
    }
}

} // namespace

Translator::Translator(const Plugin& plugin, const config::Config& config) : m_instance(plugin, config) {
    if (table().translate != nullptr) {
        m_formats = config::split(table().formats, '|');
    }
    if (const auto* content = m_instance.extension<preheat_translator_content>(PREHEAT_TRANSLATOR_CONTENT)) {
        std::ranges::move(config::split(text_of(content->topics), '|'), std::back_inserter(m_content_topics));
    }
}

const Hash& Translator::identity() const {
    std::call_once(m_identified, [&] {
        const char* code_id = table().code_id;
        const Hash code =
            code_id != nullptr && *code_id != '\0' ? hash_bytes(code_id) : m_instance.plugin().code.hash();
        m_identity = hash_after(hash_after(code, name()), m_instance.settings_hash().view());
        const auto* own = m_instance.extension<preheat_translator_identity>(PREHEAT_TRANSLATOR_IDENTITY);
        if (own == nullptr || own->identify == nullptr) {
            return;
        }
        try {
            Bytes added;
            const preheat_sink sink = sink_into(added);
            call({}, own->identify, m_instance.self(), &sink);
            m_identity = hash_after(m_identity, added);
        } catch (const Error& error) {
            m_why_unavailable = error.what();
        }
    });
    return m_identity;
}

void Translator::require_available() const {
    std::ignore = identity();
    if (m_why_unavailable) {
        throw Error{format("translator.{}: {}", name(), *m_why_unavailable), PREHEAT_UNAVAILABLE};
    }
}

bool Translator::is_content(std::string_view topic) const {
    return std::ranges::count(m_content_topics, topic) != 0;
}

bool Translator::translates(std::string_view format) const {
    return std::find(m_formats.begin(), m_formats.end(), format) != m_formats.end();
}

uint64_t Translator::find(const preheat_file_piece& piece, const Found& found) const {
    uint64_t resume = PREHEAT_FIND_DONE;
    if (!finds()) {
        return resume;
    }
    Callback take{[&](uint64_t offset, const preheat_program* program) { found(offset, program_from(*program)); }};
    const preheat_finds sink{&take, decltype(take)::call};
    call(take, table().find, m_instance.self(), &piece, &sink, &resume);
    if (resume < piece.offset) {
        fail("translator.{}: asked to go back from offset {} to {}.", name(), piece.offset, resume);
    }
    return resume;
}

Stage Translator::translate(const Program& program, const Answerer& answerer) const {
    if (!translates(program.id.format)) {
        fail("translator.{}: does not take the format \"{}\".", name(), program.id.format);
    }
    const preheat_program input{sizeof(preheat_program), program.id.stage, program.id.format.c_str(),
                                program.id.entry.c_str(), bytes_of(program.bytes)};
    Translating translating{{}, answerer};
    const preheat_answerer host{&translating, answer_question};
    Stage stage;
    const preheat_stage_sinks sinks = sinks_into(stage);
    call(translating, table().translate, m_instance.self(), &input, &host, &sinks);
    check_spirv(stage, name());
    return stage;
}

Stage Translator::finish(const Stage& stage, const Stage* previous, ByteView state) const {
    if (!finishes()) {
        fail("translator.{}: has no finishing step.", name());
    }
    const preheat_finish_inputs inputs{sizeof(preheat_finish_inputs), bytes_of_stage(stage),
                                       previous == nullptr ? preheat_stage_bytes{} : bytes_of_stage(*previous),
                                       bytes_of(state)};
    Stage finished;
    const preheat_stage_sinks sinks = sinks_into(finished);
    call({}, table().finish, m_instance.self(), &inputs, &sinks);
    check_spirv(finished, name());
    return finished;
}

Translators::Translators(const PluginList& plugin_list, const config::Config& config)
    : m_containers(plugin_list, config), m_problems(m_containers.problems()) {
    for (const Plugin& plugin : plugin_list.plugins()) {
        try {
            if (plugin.kind == PREHEAT_KIND_TRANSLATOR) {
                m_all.push_back(std::make_unique<Translator>(plugin, config));
            }
        } catch (const Error& error) {
            m_problems.emplace_back(error.what());
        }
    }
}

bool Translators::take(std::string_view format) const {
    return std::ranges::any_of(m_all, [&](const auto& translator) { return translator->translates(format); });
}

const Translator& Translators::for_format(std::string_view format) const {
    for (const auto& translator : m_all) {
        if (translator->translates(format)) {
            return *translator;
        }
    }
    fail("no translator takes the format \"{}\". `preheat plugins list` shows those that are loaded.", format);
}

} // namespace preheat::plugins
