#include "host/translate/translations.hpp"

#include "host/base/packing.hpp"
#include "host/translate/recorder.hpp"

namespace preheat::translate {

Translations::Translations(const plugins::Translators& translators, store::Store& store)
    : m_translators(translators), m_records(store, store::tables::records), m_stages(store) {}

std::shared_ptr<const Resolved> Translations::resolve(const Program& program, const Answerer& game) {
    const Hash root = root_of(program.id);
    if (const auto id = find(root, game)) {
        if (auto stage = m_stages.get(*id)) {
            ++m_hits;
            return std::make_shared<Resolved>(Resolved{*id, std::move(*stage)});
        }
    }
    ++m_translated_live;
    Recorder recorder{game};
    Stage stage = m_translators.for_format(program.id.format).translate(program, recorder.answerer());
    const StageId id = learn(root, recorder.steps(), stage);
    return std::make_shared<Resolved>(Resolved{id, std::move(stage)});
}

Hash Translations::root_of(const ProgramId& program) const {
    return hash_of(program, m_translators.for_format(program.format).identity());
}

std::optional<StageId> Translations::find(const Hash& root, const Answerer& game) const {
    const auto result = m_records.find(root, game);
    return result ? std::optional{unpack<StageId>(*result)} : std::nullopt;
}

StageId Translations::learn(const Hash& root, std::vector<Step> steps, const Stage& stage) const {
    const StageId id = id_of(stage);
    if (all_answered(steps)) {
        m_stages.put(id, stage);
        m_records.learn(root, {std::move(steps), pack(id)});
    }
    return id;
}

} // namespace preheat::translate
