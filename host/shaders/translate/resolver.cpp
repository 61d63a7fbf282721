#include "host/shaders/translate/resolver.hpp"

#include "host/core/base/error.hpp"
#include "host/shaders/translate/question_recorder.hpp"

namespace preheat::translate {
namespace {

using Clock = std::chrono::steady_clock;

Resolved not_stored(const Subject& subject, Stage stage) {
    const StageId id = id_of(stage);
    return {subject, id, std::make_shared<Stage>(std::move(stage)), false, true};
}

FinishRequest finish_request(const Resolved& stage, const Resolved* previous, ByteView state) {
    return {stage.subject, stage.id, previous != nullptr ? std::optional{previous->id} : std::nullopt, state};
}

} // namespace

Resolver::Resolver(const Translations& translations, store::LruOrder& usage, const Log& log, const Settings& settings)
    : m_translations(translations), m_usage(usage), m_log(log), m_settings(settings) {}

std::optional<Resolved> Resolver::find(const Subject& subject, const Answerer& game,
                                       std::optional<Mismatch>& mismatch) const {
    Translations::Found found = m_translations.find(subject, game);
    mismatch = std::move(found.mismatch);
    auto stage = found.id ? m_translations.stages().get(*found.id) : nullptr;
    return stage ? std::optional{Resolved{subject, *found.id, std::move(stage)}} : std::nullopt;
}

Resolved Resolver::resolve(const Program& program, const Answerer& game) {
    const auto start = Clock::now();
    const Subject subject = m_translations.subject(program.id);
    if (m_settings.uncached_stages.contains(program.id.stage)) {
        return translate(program, subject, game, false);
    }
    std::optional<Mismatch> mismatch;
    auto hit = find(subject, game, mismatch);
    if (!hit) {
        // If another thread has missed on the same program, this one finds its translation stored.
        const auto translating = m_translating.lock(subject.root);
        hit = find(subject, game, mismatch);
        if (!hit && mismatch) {
            m_counters.add(Event::mismatch, start);
            m_counters.add(*mismatch);
            m_log.info("{}: no record fits: {} was {}, and is now {}", name_of(program.id), mismatch->question,
                       mismatch->stored, mismatch->live);
        }
        if (!hit) {
            return translate(program, subject, game, true);
        }
    }
    m_usage.note(subject.root);
    m_counters.add(Event::hit, start);
    const uint32_t percent = m_settings.verify_percent;
    const bool verify = percent != 0 && m_verify_credit.fetch_add(percent) % 100 < percent;
    return verify ? verified(program, std::move(*hit), game) : std::move(*hit);
}

std::optional<Resolved> Resolver::resolve_stored(const ProgramId& program, const Answerer& game) {
    if (m_settings.verify_percent != 0 || m_settings.uncached_stages.contains(program.stage)) {
        return std::nullopt;
    }
    const auto start = Clock::now();
    std::optional<Mismatch> mismatch;
    auto hit = find(m_translations.subject(program), game, mismatch);
    if (hit) {
        m_usage.note(hit->subject.root);
        m_counters.add(Event::hit, start);
    }
    return hit;
}

Resolved Resolver::translate(const Program& program, const Subject& subject, const Answerer& game, bool cached) {
    const auto start = Clock::now();
    QuestionRecorder recorder{game};
    Resolved live;
    try {
        live = not_stored(subject, subject.translator->translate(program, recorder.answerer()));
    } catch (const Error& error) {
        // The game asks for this module on this device, so the driver may well know what the translator does not.
        if (error.code() != PREHEAT_UNSUPPORTED || program.id.format != "spirv") {
            throw;
        }
        m_log.warn("{}: used as it is, without the translator's settings or the cache: {}", name_of(program.id),
                   error.what());
        m_counters.add(Event::live_translation, start);
        return not_stored(subject, Stage{Bytes{program.bytes}});
    }
    const auto translated = m_counters.add(Event::live_translation, start);
    if (!cached || !m_settings.learn) {
        return live;
    }
    if (!survives_storage(*subject.translator, *live.stage)) {
        m_log.warn("{}: not kept, for `finish` does not give the same SPIR-V from its own bytes", name_of(program.id));
    } else if (m_translations.keep(subject, recorder.steps(), *live.stage, m_settings.max_learned)) {
        live.stored = true;
        m_counters.add(Event::learned, translated);
    } else {
        m_log.debug("{}: not kept: an answer was not known, or it has learned all that it may", name_of(program.id));
    }
    return live;
}

Resolved Resolver::verified(const Program& program, Resolved hit, const Answerer& game) {
    const auto start = Clock::now();
    QuestionRecorder recorder{game};
    Stage live = hit.subject.translator->translate(program, recorder.answerer());
    const auto end = m_counters.add(Event::verified, start);
    if (live == *hit.stage) {
        return hit;
    }
    m_counters.add(Event::verify_difference, end);
    m_log.warn("{}: the stored {} differs from the live one, which is used. Does the translator \"{}\" learn something "
               "without asking?",
               name_of(program.id), live.spirv != hit.stage->spirv ? "SPIR-V" : "stage",
               hit.subject.translator->name());
    return not_stored(hit.subject, std::move(live));
}

bool Resolver::may_keep_finished(const Hash& root) {
    const std::lock_guard lock{m_mutex};
    return m_settings.learn && m_finished_counts[root]++ < m_settings.max_learned;
}

std::optional<Resolved> Resolver::finish_stored(const Resolved& stage, const Resolved* previous, ByteView state) {
    if (!stage.subject.translator->finishes()) {
        return stage;
    }
    if (const auto id = stage.stored ? m_translations.find(finish_request(stage, previous, state)) : std::nullopt) {
        if (auto found = m_translations.stages().get(*id)) {
            return Resolved{stage.subject, *id, std::move(found), true, stage.translated_live};
        }
    }
    return std::nullopt;
}

Resolved Resolver::finish(const Resolved& stage, const Resolved* previous, ByteView state) {
    if (auto found = finish_stored(stage, previous, state)) {
        return std::move(*found);
    }
    const Subject& subject = stage.subject;
    Resolved finished =
        not_stored(subject, subject.translator->finish(*stage.stage,
                                                       previous != nullptr ? previous->stage.get() : nullptr, state));
    finished.stored = stage.stored && (previous == nullptr || previous->stored) && may_keep_finished(subject.root);
    if (finished.stored) {
        m_translations.keep(finish_request(stage, previous, state), finished.id, *finished.stage);
    }
    return finished;
}

} // namespace preheat::translate
