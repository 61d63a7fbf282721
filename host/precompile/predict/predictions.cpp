#include "host/precompile/predict/predictions.hpp"

#include "host/core/base/packing.hpp"
#include "host/precompile/predict/pipeline_hints.hpp"
#include "host/vulkan/device/support.hpp"
#include "host/vulkan/pipelines/recorded_split.hpp"
#include "host/vulkan/pipelines/similar_data.hpp"

#include <algorithm>

namespace preheat::precompile {

namespace tables = store::tables;

namespace {

struct StoredGuess {
    bool is_used = false;
    uint32_t unlikeliness = 0; // An entry may end before it.
};

std::optional<StoredGuess> stored_guess(store::Store& store, const Hash& key) {
    const auto stored = store.get({tables::predictions, key});
    if (!stored) {
        return std::nullopt;
    }
    Unpacker unpacker{*stored};
    const auto is_used = unpacker.get<bool>();
    return StoredGuess{is_used, unpacker.rest().empty() ? 0 : unpacker.get<uint32_t>()};
}

} // namespace

void note_candidate_module(store::Store& store, const Hash& module, CandidateModule candidate) {
    if (const auto kind = candidate_kind_of(store, module); !kind || candidate < *kind) {
        store.put({tables::prospects, module}, pack(candidate));
    }
}

std::optional<CandidateModule> candidate_kind_of(store::Store& store, const Hash& module) {
    const auto stored = store.get({tables::prospects, module});
    return stored ? std::optional{unpack<CandidateModule>(*stored)} : std::nullopt;
}

void note_guess(store::Store& store, const Hash& driver_data_key, uint32_t unlikeliness) {
    store.put_if_absent({tables::predictions, driver_data_key}, pack(StoredGuess{false, unlikeliness}));
}

void note_prediction_used(store::Store& store, const Hash& driver_data_key) {
    if (const auto guess = stored_guess(store, driver_data_key); guess && !guess->is_used) {
        store.put({tables::predictions, driver_data_key}, pack(StoredGuess{true, guess->unlikeliness}));
    }
}

PredictionCounts count_predictions(store::Store& store) {
    PredictionCounts counts;
    for (const Hash& key : store.keys(tables::predictions)) {
        ++counts.built;
        counts.used += stored_guess(store, key).value_or(StoredGuess{}).is_used ? 1 : 0;
    }
    return counts;
}

std::vector<Hash> guesses_by_likeliness(store::Store& store) {
    std::vector<std::pair<uint64_t, Hash>> ranked;
    for (const Hash& key : store.keys(tables::predictions)) {
        if (const auto guess = stored_guess(store, key)) {
            ranked.emplace_back(guess->is_used ? 0 : uint64_t{1} + guess->unlikeliness, key);
        }
    }
    std::ranges::sort(ranked);
    std::vector<Hash> keys(ranked.size());
    std::ranges::transform(ranked, keys.begin(), &std::pair<uint64_t, Hash>::second);
    return keys;
}

Predictions::Predictions(const Context& context, PipelineJobs& pipeline_jobs, const std::atomic<bool>& stop,
                         MayGuess may_guess)
    : m_context(context), m_pipeline_jobs(pipeline_jobs), m_stop(stop), m_may_guess(std::move(may_guess)) {}

const vulkan::ShaderReflection* Predictions::reflection_of(const Hash& module) {
    auto known = m_reflections.find(module);
    if (known == m_reflections.end()) {
        std::optional<vulkan::ShaderReflection> reflection;
        try {
            reflection = m_pipeline_jobs.reflection_of(module);
        } catch (const Error& error) {
            m_context.log.debug("nothing is predicted from the module {}: {}", module.hex(), error.what());
        }
        known = m_reflections.emplace(module, std::move(reflection)).first;
    }
    return known->second ? &*known->second : nullptr;
}

// A game's menu may fit everything loosely, and must leave room for what play teaches later.
bool Predictions::has_room_for(Evidence evidence) {
    const uint64_t limit = m_context.coverage.max_predictions;
    return evidence == Evidence::recording
               ? m_counts[Evidence::recording] < limit
               : m_counts[Evidence::likeness] + m_counts[Evidence::mere_fit] < limit &&
                     (evidence == Evidence::likeness || 2 * m_counts[Evidence::mere_fit] < limit);
}

void Predictions::offer(Prediction prediction, std::vector<Prediction>& found) {
    const store::Key key = driver_data_key(m_pipeline_jobs.device(), prediction.unit);
    if (has_room_for(prediction.evidence) && m_offered.emplace(key.hash, prediction.evidence).second) {
        ++m_counts[prediction.evidence];
        if (m_context.store.holds(key)) {
            share_data_of(prediction.unit);
        } else {
            found.push_back(std::move(prediction));
        }
    }
}

void Predictions::share_data_of(const vulkan::BuildUnit& unit) const {
    if (!vulkan::is_always_built_whole(unit.description)) {
        offer_to_similar_libraries(m_context.store, m_pipeline_jobs.device(), unit);
    }
}

bool Predictions::is_supported(const Hash& module, const vulkan::EntryPoint& entry) try {
    vulkan::require_support(*reflection_of(module), entry, m_pipeline_jobs.device());
    return true;
} catch (const Error& error) {
    m_context.log.debug("the module {} is not predicted: {}", module.hex(), error.what());
    return false;
}

void Predictions::learn_from(const vulkan::BuildUnit& unit) {
    if (const vulkan::ShaderReflection* model =
            unit.modules.size() == 1 ? reflection_of(unit.modules.front()) : nullptr) {
        m_templates.add(unit, *model);
    }
}

void Predictions::learn_from(ByteView description, std::vector<Prediction>& found) {
    const std::vector<Hash> modules = vulkan::modules_of(description);
    m_used_modules.insert(modules.begin(), modules.end());
    if (!vulkan::is_recorded(description)) {
        return;
    }
    if (vulkan::is_always_built_whole(description)) {
        return learn_from({Bytes{description}, modules});
    }
    auto split = m_pipeline_jobs.device().splits ? vulkan::split_recorded(description) : std::nullopt;
    for (vulkan::BuildUnit& library : split ? std::span{split->units} : std::span<vulkan::BuildUnit>{}) {
        if (!library.modules.empty()) {
            learn_from(library);
            const Work work{.kind = PREHEAT_WORK_PREDICTION, .variant = 1, .subject = library.modules.front()};
            offer({work, std::move(library)}, found);
        }
    }
}

bool Predictions::read_candidate_modules() {
    const size_t known = m_candidate_modules.size();
    for (const Hash& module : m_context.store.keys(tables::prospects)) {
        if (const auto stored = m_candidate_modules.contains(module)
                                    ? std::nullopt
                                    : m_context.store.get({tables::prospects, module})) {
            m_candidate_modules.emplace(module, unpack<CandidateModule>(*stored));
        }
    }
    return m_candidate_modules.size() != known;
}

void Predictions::guess(std::vector<Prediction>& found) {
    const Coverage& coverage = m_context.coverage;
    std::vector<Prediction> guesses;
    std::vector<KnownStage> stages;
    std::map<Hash, bool> alike_modules;
    uint64_t modules_with_guesses = 0;
    for (const CandidateModule candidate :
         {CandidateModule::created, CandidateModule::shipped, CandidateModule::found}) {
        for (const auto& [module, its_kind] : m_candidate_modules) {
            const bool is_due = its_kind == candidate && !m_used_modules.contains(module) &&
                                modules_with_guesses < coverage.max_predictions && !m_stop && m_may_guess(module);
            const vulkan::ShaderReflection* reflection = is_due ? reflection_of(module) : nullptr;
            if (reflection == nullptr) {
                continue;
            }
            auto fitting = m_templates.guesses(module, *reflection, coverage.guesses_for_a_module);
            modules_with_guesses += fitting.empty() ? 0 : 1;
            alike_modules[module] = !fitting.empty() && fitting.front().is_alike;
            add_stages(module, alike_modules[module], stages);
            auto unlikeliness = static_cast<uint32_t>(candidate);
            for (auto& [unit, entry, is_alike] : fitting) {
                if (is_supported(module, *entry)) {
                    guesses.push_back({{PREHEAT_WORK_PREDICTION, entry->stage, unlikeliness++, module},
                                       std::move(unit),
                                       is_alike ? Evidence::likeness : Evidence::mere_fit});
                }
            }
        }
    }
    std::ranges::stable_sort(guesses, {}, [](const Prediction& one) { return one.work.variant; });
    for (Prediction& one : guesses) {
        offer(std::move(one), found);
    }
    const std::set<Hash> hinted = guess_from_hints(alike_modules, found);
    std::erase_if(stages, [&](const KnownStage& stage) {
        return stage.entry->stage != PREHEAT_STAGE_VERTEX && hinted.contains(stage.module);
    });
    if (!stages.empty() && has_room_for(Evidence::mere_fit)) {
        guess_new_layouts(std::move(stages), found);
    }
}

void Predictions::add_stages(const Hash& module, bool is_alike, std::vector<KnownStage>& stages) {
    const auto* reflection = m_templates.conventions().fits_layouts_to_shaders() ? reflection_of(module) : nullptr;
    if (reflection == nullptr || !reflection->why_unreadable.empty()) {
        return;
    }
    for (const vulkan::EntryPoint& entry : reflection->entry_points) {
        if (is_supported(module, entry)) {
            stages.push_back({module, &entry, m_used_modules.contains(module), is_alike});
        }
    }
}

std::set<Hash> Predictions::guess_from_hints(const std::map<Hash, bool>& is_alike, std::vector<Prediction>& found) {
    const PipelineHints hints = stored_pipeline_hints(m_context.store);
    std::vector<HintedPipeline> pipelines;
    for (const auto& [modules, layout] : hints) {
        if (m_stop || std::ranges::none_of(modules, [&](const Hash& module) { return is_alike.contains(module); })) {
            continue;
        }
        HintedPipeline pipeline{.layout = layout ? &*layout : nullptr};
        for (const Hash& module : modules) {
            const bool is_used = m_used_modules.contains(module);
            const auto* reflection = is_used || is_alike.contains(module) ? reflection_of(module) : nullptr;
            if (reflection != nullptr && reflection->why_unreadable.empty() && reflection->entry_points.size() == 1 &&
                is_supported(module, reflection->entry_points.front())) {
                pipeline.stages.push_back(
                    {module, &reflection->entry_points.front(), is_used, is_used || is_alike.at(module)});
            }
        }
        if (pipeline.stages.size() == modules.size()) {
            pipelines.push_back(std::move(pipeline));
        }
    }
    const auto per_stage = m_context.coverage.guesses_for_a_module;
    const auto offer_guess = [&](const KnownStage& stage, vulkan::BuildUnit unit, bool has_hinted_layout) {
        // A hinted layout ranks with the likeliest recorded one of a shipped module.
        const auto unlikeliness = static_cast<uint32_t>(has_hinted_layout ? 1 : per_stage + 1);
        const Evidence evidence = has_hinted_layout ? Evidence::likeness : Evidence::mere_fit;
        if (m_may_guess(stage.module)) {
            offer(
                {{PREHEAT_WORK_PREDICTION, stage.entry->stage, unlikeliness, stage.module}, std::move(unit), evidence},
                found);
        }
        return has_room_for(evidence) && !m_stop;
    };
    return guess_hinted_pipelines(pipelines, m_templates, m_pipeline_jobs.device(), per_stage, offer_guess);
}

// These come after every guess with a recorded layout.
void Predictions::guess_new_layouts(std::vector<KnownStage> stages, std::vector<Prediction>& found) {
    for (const Hash& module : m_used_modules) {
        if (m_reflections.contains(module)) {
            add_stages(module, true, stages);
        }
    }
    const auto per_stage = m_context.coverage.guesses_for_a_module;
    const auto unlikeliness = static_cast<uint32_t>(per_stage + 1);
    const auto offer_guess = [&](const KnownStage& stage, vulkan::BuildUnit unit) {
        const Work work{PREHEAT_WORK_PREDICTION, stage.entry->stage, unlikeliness, stage.module};
        if (m_may_guess(stage.module)) {
            offer({work, std::move(unit), Evidence::mere_fit}, found);
        }
        return has_room_for(Evidence::mere_fit) && !m_stop;
    };
    guess_with_derived_layouts(stages, m_templates, m_pipeline_jobs.device(), per_stage, offer_guess);
}

std::vector<Predictions::Prediction> Predictions::next() {
    std::vector<Prediction> found;
    const uint64_t changes = m_templates.changes();
    for (const auto& [name, origin] : m_context.selection.pipelines(m_context.store)) {
        if (m_stop || !m_pipelines.insert(name).second) {
            continue;
        }
        try {
            learn_from(m_context.store.get({tables::pipelines, name}).value_or(Bytes{}), found);
        } catch (const Error& error) {
            m_context.log.debug("nothing is predicted from {}: {}", PipelineJobs::name_of(name), error.what());
        }
    }
    const bool starts_over = m_guesses_again.exchange(false);
    if (starts_over) {
        std::erase_if(m_offered, [](const auto& one) { return one.second != Evidence::recording; });
        m_counts[Evidence::likeness] = m_counts[Evidence::mere_fit] = 0;
    }
    if (const bool has_new = read_candidate_modules();
        m_templates.changes() != 0 && (has_new || starts_over || m_templates.changes() != changes)) {
        guess(found);
    }
    std::ranges::stable_sort(found, {}, [](const Prediction& one) { return one.work.variant; });
    return found;
}

bool Predictions::make(const Prediction& prediction) const {
    const store::Key key = driver_data_key(m_pipeline_jobs.device(), prediction.unit);
    // The game may have come first.
    if (m_context.store.holds(key)) {
        share_data_of(prediction.unit);
        return false;
    }
    const Outcome outcome = m_pipeline_jobs.build_unit(prediction.unit);
    if (outcome.verdict != Verdict::ready) {
        m_context.log.debug("a prediction for the module {} is not built: {}", prediction.work.subject.hex(),
                            outcome.reason);
        return false;
    }
    share_data_of(prediction.unit);
    if (prediction.evidence != Evidence::recording) {
        note_guess(m_context.store, key.hash, prediction.work.variant);
    }
    return true;
}

} // namespace preheat::precompile
