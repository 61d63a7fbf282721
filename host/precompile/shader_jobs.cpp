#include "host/precompile/shader_jobs.hpp"

#include "host/core/base/packing.hpp"
#include "host/precompile/predict/predictions.hpp"
#include "host/shaders/translate/question_recorder.hpp"
#include "host/shaders/translate/variants.hpp"

namespace preheat::precompile {

using Source = ScannedProgram::Source;

ShaderJobs::ShaderJobs(const Context& context, PlayedStages& played, PipelineJobs* pipeline_jobs, bool retry_failed)
    : m_context(context), m_failures(context.store, store::tables::failed_translations), m_played(played),
      m_pipeline_jobs(pipeline_jobs), m_retry_failed(retry_failed) {}

ShaderJobs::Attempt ShaderJobs::stage_of(const ProgramId& program, std::optional<ByteView> source,
                                         const Answerer& answers, bool is_from_play) const {
    const translate::Translations& translations = m_context.translations;
    const translate::Subject subject = translations.subject(program);
    if (const auto id = translations.find(subject, answers).id; id && translations.stages().holds(*id)) {
        return {id};
    }
    if (const auto failure = m_retry_failed ? std::nullopt : m_failures.find(subject.root, answers).result) {
        return {std::nullopt, unpack<Obstacle>(*failure)};
    }
    if (!source) {
        return {};
    }
    translate::QuestionRecorder recorder{answers};
    Obstacle obstacle{Verdict::failed, "an include cannot be read"};
    try {
        const Stage stage = m_context.executor.translate({program, *source}, recorder.answerer());
        // What an earlier translator has learned counts towards translate.max_learned, but is never refused.
        if (translations.keep(subject, recorder.steps(), stage,
                              is_from_play ? std::optional{UINT32_MAX} : std::nullopt)) {
            return {translate::id_of(stage), {}, true};
        }
    } catch (const GivenUp& error) {
        obstacle = {Verdict::given_up, error.what()};
    } catch (const Error& error) {
        if (error.code() == PREHEAT_UNAVAILABLE) {
            throw;
        }
        obstacle = {error.code() == PREHEAT_UNSUPPORTED ? Verdict::unsupported : Verdict::failed, error.what()};
    }
    // An include has no answer only if its file cannot be read, and that is a failure.
    if (const Question* open = translate::first_unanswered(recorder.steps());
        open != nullptr && open->topic != PREHEAT_TOPIC_INCLUDE) {
        obstacle = {Verdict::needs_pipeline,
                    format("only the game can answer \"{}\", unless translate.answers does", open->text())};
    }
    m_failures.learn(subject.root, {recorder.steps(), pack(obstacle)});
    return {std::nullopt, obstacle, true};
}

// An unmodified game hands the driver these very bytes, whatever the translator's settings make of them.
void ShaderJobs::keep_as_shipped(const Hash& module, std::optional<ByteView> source) const {
    const translate::Stages& stages = m_context.translations.stages();
    if (source && !stages.holds({module})) {
        stages.put({module}, {Bytes{*source}});
    }
    if (const auto kind = candidate_kind_of(m_context.store, module);
        (!kind || kind == CandidateModule::found) && stages.holds({module})) {
        note_candidate_module(m_context.store, module, CandidateModule::shipped);
    }
}

void ShaderJobs::add_error(const Error& error, std::string_view path, Outcome& outcome) const {
    if (error.code() != PREHEAT_UNAVAILABLE) {
        return outcome.worsen(Verdict::failed, path, error.what());
    }
    outcome.worsen(Verdict::left, path);
    if (!m_has_warned_unavailable.exchange(true)) {
        m_context.log.warn("some programs are left for a later run: {}", error.what());
    }
}

void ShaderJobs::process_played(const ScannedProgram& scanned, PlayedStages::Node& played, JobMode mode,
                                std::optional<ByteView> source, Outcome& outcome) const {
    using State = PlayedStages::State;
    const std::string& path = scanned.paths.front();
    const std::string path_on_disk = scanned.source == Source::file ? path : "";
    const TranslateInputs& inputs = *played.inputs.translate;
    PlayedStages::Result result{.program = &inputs.program};
    try {
        const auto answer = [&](const Question& question) { return m_played.answer(inputs, question, path_on_disk); };
        const auto [stage, obstacle, translated] = stage_of(inputs.program, source, answer, true);
        if (stage) {
            result = {State::made, &inputs.program, m_context.translations.subject(inputs.program), *stage};
            outcome.translated = outcome.translated || translated;
            outcome.has_stage = true;
        } else if (obstacle.verdict != Verdict::left) {
            result.state = obstacle.verdict == Verdict::given_up ? State::unknown : State::impossible;
            outcome.worsen(obstacle.verdict, path, obstacle.reason);
        } else if (scanned.source == Source::nowhere) {
            outcome.worsen(Verdict::needs_pipeline, path, "a list names it, but none of the game's files has it");
        } else {
            result.state = State::left;
            outcome.needs_source = true;
            outcome.worsen(Verdict::left, path);
        }
    } catch (const Error& error) {
        add_error(error, path, outcome);
    }
    m_played.set_result(played, result, mode, outcome, path);
    if (result.state == State::made) {
        outcome.stages.push_back({result.id.module});
    }
}

Outcome ShaderJobs::process(const ScannedProgram& scanned, JobMode mode, std::optional<ByteView> source) const {
    Outcome outcome;
    for (PlayedStages::Node* played : scanned.played) {
        process_played(scanned, *played, mode, source, outcome);
    }
    if (scanned.source != Source::store && scanned.source != Source::nowhere) {
        process_default_variants(scanned, source, outcome);
    }
    return outcome;
}

void ShaderJobs::process_default_variants(const ScannedProgram& scanned, std::optional<ByteView> source,
                                          Outcome& outcome) const {
    const Coverage& coverage = m_context.coverage;
    const bool builds_variants = scanned.program.stage == PREHEAT_STAGE_COMPUTE ? coverage.builds_compute_variants
                                                                                : coverage.builds_graphics_variants;
    std::set<Hash> modules;
    for (const std::string& path : scanned.paths) {
        uint32_t next_variant = 0;
        std::string refusal;
        const auto process_variant = [&](const Answerer& answers, const std::string& flipped) {
            const uint32_t variant = next_variant++;
            refusal.clear();
            auto [stage, obstacle, translated] = stage_of(scanned.program, source, answers);
            // A refusal has this machine's paths, so it is no part of the stored failure.
            if (!refusal.empty() && obstacle.verdict == Verdict::failed) {
                obstacle.reason = refusal + '\n' + obstacle.reason;
            } else if (!refusal.empty() && translated) {
                m_context.log.warn("{}: {}", path, refusal);
            }
            outcome.translated = outcome.translated || (stage && translated);
            outcome.has_stage = outcome.has_stage || stage;
            if (!stage) {
                outcome.needs_source = outcome.needs_source || obstacle.verdict == Verdict::left;
                // Not every mix of answers need make sense, so only the base must translate.
                if (variant == 0 || obstacle.verdict == Verdict::left || obstacle.verdict == Verdict::given_up) {
                    outcome.worsen(obstacle.verdict, path, obstacle.reason);
                } else if (translated) {
                    m_context.log.warn("{}: the variant that flips {} is left out: {}", path, flipped, obstacle.reason);
                }
            } else if (m_pipeline_jobs == nullptr) {
                outcome.worsen(Verdict::left, path);
            } else if (variant != 0 && !builds_variants) {
                outcome.stages.push_back({stage->module, variant});
            } else if (!coverage.builds_stages_alone) {
                outcome.worsen(
                    Verdict::needs_pipeline, path,
                    "the game has its own layouts, so a stage is only built in the pipelines that it declares");
                outcome.stages.push_back({stage->module, variant});
            } else if (modules.insert(stage->module).second) {
                VariantStage& added = outcome.stages.emplace_back(VariantStage{stage->module, variant, path});
                const Outcome checked = m_pipeline_jobs->build_stage(added, JobMode::check);
                added.left = checked.has_work;
                outcome.add_stage_result(checked);
            }
        };
        try {
            const std::filesystem::path path_on_disk = scanned.source == Source::file ? path : "";
            translate::for_each_variant(
                [&](const Question& question) { return m_context.defaults.answer(question, path_on_disk, &refusal); },
                coverage.max_open_questions, process_variant);
        } catch (const Error& error) {
            add_error(error, path, outcome);
        }
    }
    if (outcome.has_stage && is_spirv(scanned.program)) {
        keep_as_shipped(scanned.program.content, source);
    }
}

} // namespace preheat::precompile
