#include "host/precompile/played_pipelines.hpp"

#include "host/core/base/packing.hpp"
#include "host/vulkan/pipelines/draft.hpp"

#include <algorithm>
#include <utility>

namespace preheat::precompile {

namespace tables = store::tables;
using State = PlayedStages::State;

void PlayedPipelines::load() {
    m_context.store.for_each(tables::pipeline_inputs, [&](const Hash& key, ByteView stored) {
        const std::vector<Hash> names = unpack<PipelineInputs>(stored).names;
        m_entries.push_back({key, names.at(names.size() - 1)});
        m_replaced.insert(names.begin(), names.end() - 1);
    });
    m_has_more_to_drop = !m_replaced.empty();
}

std::optional<PipelineInputs> PlayedPipelines::read(const Hash& key) const {
    const auto stored = m_context.store.get({tables::pipeline_inputs, key});
    return stored ? std::optional{unpack<PipelineInputs>(*stored)} : std::nullopt;
}

void PlayedPipelines::rename(const PipelineInputs& inputs, const Hash& name) {
    {
        const std::lock_guard lock{m_mutex};
        m_replaced.insert(inputs.names.begin(), inputs.names.end());
    }
    note_pipeline_name(m_context.store, m_context.history, inputs.draft, name);
    m_has_more_to_drop = true;
}

Outcome PlayedPipelines::update(const Hash& key, Hash& name, PipelineJobs& jobs, JobMode mode) {
    Outcome outcome;
    const std::optional<PipelineInputs> inputs = read(key);
    if (!inputs) {
        return outcome;
    }
    // Play may have come first.
    if (name != inputs->names.back()) {
        const std::lock_guard lock{m_mutex};
        m_replaced.insert(std::exchange(name, inputs->names.back()));
        m_has_more_to_drop = true;
    }
    const std::vector<Hash> stages = vulkan::modules_if_readable(inputs->draft);
    std::map<Hash, Hash> module_of;
    std::vector<Hash> modules;
    State state = stages.empty() ? State::unknown : State::made;
    for (const Hash& stage : stages) {
        const PlayedStages::Result result = m_stages.result_of(stage);
        state = std::max(state, result.state);
        modules.push_back(module_of[stage] = result.id.module);
    }
    const bool has_description = name != key;
    if (state == State::made ? jobs.modules_of(name) == modules : state == State::unknown && has_description) {
        return outcome;
    }
    const bool gets_new_name = state == State::made || (state == State::impossible && has_description);
    if (gets_new_name && mode == JobMode::check) {
        outcome.worsen(Verdict::left, PipelineJobs::name_of(name));
        return outcome;
    }
    if (state != State::made) {
        if (gets_new_name) {
            rename(*inputs, name = key);
        }
        outcome.worsen(Verdict::needs_pipeline, PipelineJobs::name_of(name),
                       state == State::impossible ? "one of its stages can no longer be translated ahead"
                                                  : "one of its stages is not translated yet");
        return outcome;
    }
    PipelineJobs::catch_verdict(PipelineJobs::name_of(name), outcome, [&] {
        std::deque<vulkan::ShaderReflection> reflections;
        Bytes description = vulkan::complete_draft(inputs->draft, [&](ByteView stage) {
            const Hash& module = module_of.at(unpack<Hash>(stage));
            return vulkan::DraftStage{module, &reflections.emplace_back(jobs.reflection_of(module))};
        });
        name = hash_bytes(description);
        m_context.store.put_if_absent({tables::pipelines, name}, std::move(description));
        rename(*inputs, name);
    });
    return outcome;
}

std::vector<Hash> PlayedPipelines::stages_of(const Hash& key) const {
    const std::optional<PipelineInputs> inputs = read(key);
    return inputs ? vulkan::modules_if_readable(inputs->draft) : std::vector<Hash>{};
}

std::set<Hash> PlayedPipelines::programs_of(const Hash& key) const {
    std::set<Hash> programs;
    for (const Hash& stage : stages_of(key)) {
        m_stages.add_programs_of(stage, programs);
    }
    return programs;
}

std::set<Hash> PlayedPipelines::awaited_programs(const Hash& key) const {
    std::set<Hash> programs;
    for (const Hash& stage : stages_of(key)) {
        if (m_stages.result_of(stage).state == State::left) {
            m_stages.add_programs_of(stage, programs);
        }
    }
    return programs;
}

bool PlayedPipelines::was_replaced(const Hash& name) const {
    const std::lock_guard lock{m_mutex};
    return m_replaced.contains(name);
}

void PlayedPipelines::drop_replaced() {
    if (m_has_more_to_drop.exchange(false)) {
        if (const uint64_t dropped = drop_replaced_pipelines(m_context.store, m_context.history); dropped != 0) {
            m_context.log.info("{} pipelines were replaced by those of the stages that are made now", dropped);
        }
    }
}

} // namespace preheat::precompile
