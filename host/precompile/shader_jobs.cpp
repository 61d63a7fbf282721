#include "host/precompile/shader_jobs.hpp"

#include "host/core/base/packing.hpp"
#include "host/precompile/predict/predictions.hpp"
#include "host/shaders/translate/question_recorder.hpp"
#include "host/shaders/translate/variants.hpp"

namespace preheat::precompile {

ShaderJobs::ShaderJobs(const Context& context, PipelineJobs* pipeline_jobs, bool retry_failed)
    : m_context(context), m_failures(context.store, store::tables::failed_translations), m_pipeline_jobs(pipeline_jobs),
      m_retry_failed(retry_failed) {}

ShaderJobs::Attempt ShaderJobs::stage_of(const ProgramId& program, std::optional<ByteView> source,
                                         const Answerer& answers) const {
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
        if (translations.keep(subject, recorder.steps(), stage)) {
            return {translate::id_of(stage), {}, true};
        }
    } catch (const GivenUp& error) {
        obstacle = {Verdict::given_up, error.what()};
    } catch (const Error& error) {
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

Outcome ShaderJobs::process(const ScannedProgram& scanned, std::optional<ByteView> source) const {
    const Coverage& coverage = m_context.coverage;
    const bool builds_variants = scanned.program.stage == PREHEAT_STAGE_COMPUTE ? coverage.builds_compute_variants
                                                                                : coverage.builds_graphics_variants;
    Outcome outcome;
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
            translate::for_each_variant(
                [&](const Question& question) { return m_context.defaults.answer(question, path, &refusal); },
                coverage.max_open_questions, process_variant);
        } catch (const Error& error) {
            outcome.worsen(Verdict::failed, path, error.what());
        }
    }
    if (outcome.has_stage && is_spirv(scanned.program)) {
        keep_as_shipped(scanned.program.content, source);
    }
    return outcome;
}

} // namespace preheat::precompile
