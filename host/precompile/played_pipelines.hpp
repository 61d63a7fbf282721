#pragma once
#include "host/precompile/pipeline_jobs.hpp"
#include "host/precompile/played_stages.hpp"

namespace preheat::precompile {

// Describes the pipelines that a game has declared again, with the stages that today's translators make. A pipeline is
// given by the key of its PipelineInputs. [any thread]
class PlayedPipelines {
public:
    struct Entry {
        Hash key;
        Hash name; // As it was stored at the time of load().
    };

    // Both outlive this object.
    PlayedPipelines(const Context& context, const PlayedStages& stages) : m_context(context), m_stages(stages) {}
    // Reads the names of all pipelines. [once, before any other call]
    void load();

    [[nodiscard]] const std::vector<Entry>& entries() const { return m_entries; }
    // Brings `name` up to date, and with JobMode::build stores the new description. The verdict is Verdict::ready if
    // the pipeline of that name is to be built.
    [[nodiscard]] Outcome update(const Hash& key, Hash& name, PipelineJobs& jobs, JobMode mode);
    // Returns the hashes of the programs that its stages are made from.
    [[nodiscard]] std::set<Hash> programs_of(const Hash& key) const;
    // Returns the hashes of the programs that update() is waiting for.
    [[nodiscard]] std::set<Hash> awaited_programs(const Hash& key) const;

    // Whether some draft has given a pipeline of this name before, and gives another now.
    [[nodiscard]] bool was_replaced(const Hash& name) const;
    // Calls drop_replaced_pipelines(), if there is one that it has not seen.
    void drop_replaced();

private:
    [[nodiscard]] std::optional<PipelineInputs> read(const Hash& key) const;
    [[nodiscard]] std::vector<Hash> stages_of(const Hash& key) const;
    void rename(const PipelineInputs& inputs, const Hash& name);

    const Context& m_context;
    const PlayedStages& m_stages;
    std::vector<Entry> m_entries;

    mutable std::mutex m_mutex;
    std::unordered_set<Hash> m_replaced;
    std::atomic<bool> m_has_more_to_drop = false;
};

} // namespace preheat::precompile
