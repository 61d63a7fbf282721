#include "host/prepare/programs.hpp"

#include "host/translate/recorder.hpp"

namespace preheat::prepare {

Programs::Programs(Workshop& workshop, store::Store& store, const translate::Translations& translations,
                   DefaultAnswers& defaults, Builds* builds, bool retry_failed)
    : m_workshop(workshop), m_translations(translations), m_failures(store, store::tables::failed_translations),
      m_defaults(defaults), m_builds(builds), m_retry_failed(retry_failed) {}

std::optional<translate::StageId> Programs::stage_of(const ProgramId& program, std::optional<ByteView> source,
                                                     const Answerer& surroundings, Outcome& outcome) const {
    const Hash root = m_translations.root_of(program);
    if (const auto id = m_translations.find(root, surroundings); id && m_translations.stages().holds(*id)) {
        return id;
    }
    if (const auto failure = m_retry_failed ? std::nullopt : m_failures.find(root, surroundings)) {
        throw Error{*failure};
    }
    if (!source) {
        outcome.needs_source = true;
        return std::nullopt;
    }
    translate::Recorder recorder{surroundings};
    try {
        const Stage stage = m_workshop.translate({program, *source}, recorder.answerer());
        outcome.translated = true;
        return m_translations.learn(root, recorder.steps(), stage);
    } catch (const Error& error) {
        m_failures.learn(root, {recorder.steps(), error.what()});
        throw;
    }
}

Outcome Programs::advance(const Unit& unit, Effort effort, std::optional<ByteView> source) const {
    Outcome outcome;
    std::set<Hash> modules;
    for (const std::string& path : unit.paths) {
        try {
            const auto stage = stage_of(
                unit.program, source, [&](const Question& question) { return m_defaults.answer(question, path); },
                outcome);
            if (!stage || m_builds == nullptr) {
                outcome.worsen(Verdict::left, path);
            } else if (modules.insert(stage->module).second) {
                m_builds->stage_alone(stage->module, effort, path, outcome);
            }
        } catch (const Error& error) {
            outcome.worsen(Verdict::failed, path, error.what());
        }
    }
    return outcome;
}

} // namespace preheat::prepare
