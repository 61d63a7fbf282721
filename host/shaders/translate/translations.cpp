#include "host/shaders/translate/translations.hpp"

#include "host/core/base/error.hpp"
#include "host/core/base/packing.hpp"

#include <algorithm>

namespace preheat::translate {
namespace {

store::Key key_of(const FinishRequest& request) {
    return {store::tables::finished,
            hash_of(request.subject.translator->identity(), request.stage, request.previous, request.state)};
}

} // namespace

Translations::Translations(const plugins::Translators& translators, store::Store& store, store::LruOrder& usage,
                           uint64_t memory_budget_bytes)
    : m_translators(translators), m_store(store), m_usage(usage), m_records(store, store::tables::records),
      m_stages(store, memory_budget_bytes), m_version_noted(translators.all().size()) {}

Subject Translations::subject(const ProgramId& program) const {
    const plugins::Translator& translator = m_translators.for_format(program.format);
    translator.require_available();
    const auto& all = m_translators.all();
    const auto index = std::ranges::find(all, &translator, &std::unique_ptr<plugins::Translator>::get) - all.begin();
    std::call_once(m_version_noted[static_cast<size_t>(index)],
                   [&] { m_usage.note_version(hash_bytes(translator.name()), translator.identity()); });
    return {&translator, hash_of(program, translator.identity()), program.hash()};
}

Translations::Found Translations::find(const Subject& subject, const Answerer& game) const {
    Lookup lookup = m_records.find(subject.root, game);
    return {lookup.result ? std::optional{unpack<StageId>(*lookup.result)} : std::nullopt, std::move(lookup.mismatch)};
}

bool Translations::keep(const Subject& subject, std::vector<Step> steps, const Stage& stage,
                        std::optional<uint32_t> learning_limit) const {
    if (first_unanswered(steps) != nullptr) {
        return false;
    }
    const store::Key family_key{store::tables::families, subject.root};
    const auto stored = m_store.get(family_key);
    Family family = stored ? unpack<Family>(*stored) : Family{subject.translator->identity()};
    if (learning_limit && family.learned++ >= *learning_limit) {
        return false;
    }
    const StageId id = id_of(stage);
    m_stages.put(id, stage, family.module);
    family.module = family.module.value_or(id.module);
    if (Bytes changed = pack(family); changed != stored) {
        m_store.put(family_key, std::move(changed));
    }
    m_records.learn(subject.root, {std::move(steps), pack(id)});
    m_usage.note(subject.root);
    return true;
}

std::optional<StageId> Translations::find(const FinishRequest& request) const {
    const auto stored = m_store.get(key_of(request));
    return stored ? std::optional{unpack<Finished>(*stored).id} : std::nullopt;
}

void Translations::keep(const FinishRequest& request, const StageId& id, const Stage& finished) const {
    m_stages.put(id, finished, request.stage.module);
    m_store.put(key_of(request), pack(Finished{request.subject.root.short_form(), id}));
}

std::string name_of(const ProgramId& program) {
    return format("{} {} program {}", program.format, stage_name(program.stage), program.hash().hex());
}

bool survives_storage(const plugins::Translator& translator, const Stage& stage) {
    try {
        return !translator.finishes() || translator.finish(stage, nullptr, {}).spirv == stage.spirv;
    } catch (const Error&) {
        return false;
    }
}

Stage translate_for_storage(const plugins::Translator& translator, const Program& program, const Answerer& answerer) {
    Stage stage = translator.translate(program, answerer);
    if (!survives_storage(translator, stage)) {
        fail("not kept: the `finish` step of the translator \"{}\" does not give the same SPIR-V from the stored bytes",
             translator.name());
    }
    return stage;
}

} // namespace preheat::translate
