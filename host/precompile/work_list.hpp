#pragma once
#include "host/precompile/played_pipelines.hpp"
#include "host/precompile/shader_jobs.hpp"
#include "host/precompile/shard.hpp"

#include <deque>

namespace preheat::precompile {

// A game may have very many of these, so WorkList keeps an Outcome only for those that have a reason or await a build.
struct StoredPipeline {
    Hash description;
    uint32_t first_use = UINT32_MAX; // Only sort_by_first_use() fills this in.
    PipelineOrigin origin = PipelineOrigin::unknown;
    Verdict verdict = Verdict::left;
    bool has_work = true;
    // The key of its PipelineInputs, if it has some. Then a job may change `description`, under the WorkList's mutex.
    const Hash* inputs = nullptr;

    // Another configuration created it, and the game cannot ask this device for it.
    [[nodiscard]] bool is_for_another_device() const {
        return origin == PipelineOrigin::inherited && verdict == Verdict::unsupported;
    }
};

using PipelineBatch = std::vector<StoredPipeline*>;

// This hash changes when a file is written to or replaced. It does not depend on how the paths are spelled.
Hash version_of(std::span<const std::filesystem::path> files);

// What there is to precompile: a game's programs and its stored pipelines, each with how far it has come.
// Call list_files() and check() in this order. [one thread]
class WorkList {
public:
    // Finds the files, and reads none. `context` and `stop` outlive this object.
    WorkList(const Context& context, std::span<const std::filesystem::path> roots, Shard shard, bool retry_failed,
             const std::atomic<bool>& stop);

    // Returns the pipelines of the context's selection, as they are stored now.
    [[nodiscard]] std::deque<StoredPipeline> stored_pipelines() const;
    // Returns those of them that are not in `pipelines`.
    [[nodiscard]] std::deque<StoredPipeline> new_pipelines() const;

    // If there is no device, `why_no_device` is set and nothing is built.
    void open_device();
    // Meanwhile it opens the device, unless open_device() was called before.
    void list_files(unsigned jobs, const std::function<void()>& one_listed);
    // Finds out what is left to do. If the pipelines are about to be built anyway, `sample_only` saves reading most of
    // a long series that has no data. One of those counts as left until it is built, even if it needs nothing or cannot
    // be built.
    void check(unsigned jobs, bool sample_only = false);
    void sort_by_first_use();
    // Returns the bytes of a program that is in no file, or none if they are lost. [any thread]
    [[nodiscard]] std::optional<Bytes> source_of(const ScannedProgram& scanned) const;
    // Checks or builds one pipeline, and notes its outcome. [any thread, for different pipelines]
    void process(StoredPipeline& pipeline, JobMode mode);
    // Returns the modules that the pipeline lacks, or the programs that it is waiting for. [any thread]
    [[nodiscard]] std::vector<Hash> awaited_by(const StoredPipeline& pipeline) const;
    // Erases the pipelines that an update of the translator or the game has replaced.
    void drop_replaced_pipelines();
    // Builds pipelines, notes their outcomes, and calls `done` for each. Those that stay in `batch` must be built in
    // batches of one, which never leave any. Returns the size of this thread's next batch, which grows while builds are
    // quick: going to a worker process and back costs more than a driver's hit in its own cache. [any thread]
    size_t build_batch(PipelineBatch& batch, const std::function<void(StoredPipeline&)>& done);
    // Keeps the outcome for outcome_of(). [any thread, for different pipelines]
    void note(StoredPipeline& pipeline, Outcome outcome);
    // Returns what note() was last given for the pipeline.
    [[nodiscard]] Outcome outcome_of(const StoredPipeline& pipeline);

    // This hash changes with the files, the translators, the settings, the driver and the pipelines. [after
    // open_device()]
    [[nodiscard]] Hash identity() const;
    [[nodiscard]] bool is_whole_game() const { return m_shard.count == 1; }
    // Says in a sentence each which work is left out because it cannot pay.
    [[nodiscard]] std::vector<std::string> skipped_work() const;

    std::vector<scan::File> files;
    std::deque<ScannedProgram> programs;
    std::deque<StoredPipeline> pipelines;
    std::vector<std::string> problems;
    bool gave_up_a_file = false;
    Payoff payoff;
    // These count the programs in the files that are not in `programs`, because they cannot pay.
    uint64_t skipped_sources = 0;
    uint64_t skipped_modules = 0;

    std::optional<vulkan::DeviceProfile> device;
    std::string why_no_device;
    std::optional<PipelineJobs> pipeline_jobs;
    std::optional<ShaderJobs> shader_jobs;

private:
    void check_pipelines(size_t first, size_t end, bool sample_only);
    void find_code_of_own_drafts();
    void collect_programs(std::vector<scan::Listing> listings);
    [[nodiscard]] bool takes(const ProgramId& program) const;
    void add_played_programs(const std::unordered_map<Hash, size_t>& index_of);
    void add_played_pipelines();
    void skip_programs_that_cannot_pay();

    const Context& m_context;
    const Shard m_shard;
    const bool m_retry_failed;
    const std::atomic<bool>& m_stop;
    Hash m_files_version;
    AddedSources::Programs m_added_programs;
    std::unordered_set<Hash> m_code_of_own_drafts; // A shard's pipelines need these programs, whoever owns them.
    PlayedStages m_played_stages{m_context};
    PlayedPipelines m_played_pipelines{m_context, m_played_stages};
    mutable std::mutex m_mutex;
    std::unordered_map<Hash, Outcome> m_outcomes;
};

} // namespace preheat::precompile
