#pragma once
#include "host/precompile/checkpoint.hpp"
#include "host/precompile/predict/predictions.hpp"
#include "host/precompile/program_reader.hpp"
#include "host/precompile/scheduled_queue.hpp"
#include "host/precompile/work_list.hpp"

namespace preheat::precompile {

// Translates and builds what the store lacks for one device: a game's programs, its stored pipelines and the
// predictions that follow from those. Call find_files(), then resume() if you like, and then survey(). After that the
// work goes through a ScheduledQueue: run_now() makes one and waits for it, and queue_work() takes one that a scheduler
// paces. [one thread for those calls, any thread for the others]
class Precompiler {
public:
    explicit Precompiler(Context context); // What `context` refers to outlives this object.

    // Finds the files and the stored pipelines, and reads none of them.
    void find_files(std::span<const std::filesystem::path> roots, Shard shard = {}, bool retry_failed = false);
    // Opens the device, or throws an Error, and returns what the checkpoint says. If that is Extent::all_done, the
    // later calls trust it and check no item.
    Extent resume(const Hash& scheduler);
    // Lists the programs in the files, and finds out what is left to do. See WorkList::check() for `sample_only`.
    void survey(unsigned jobs, bool sample_only = false);

    // Does the programs, then the pipelines in the order of first use, and then the predictions. With `before_play` it
    // does only what that scheduler puts before play.
    void run_now(unsigned jobs, const plugins::SelectedPolicies* before_play);

    // Counts the items by their verdicts. Call it after run_now(), or before queue_work().
    Tally count();
    // Returns what a checkpoint may say of the items, as they were last counted.
    [[nodiscard]] Extent extent(bool is_done_before_play) const;
    // `queue` is closed before this object ends.
    void queue_work(ScheduledQueue& queue);
    // Queues the pipelines that were stored or have got their code since queue_work(), and what they predict, and
    // writes the checkpoint. [one thread at a time]
    void catch_up();

    void stop();
    [[nodiscard]] bool was_stopped() const { return m_stopped; }
    // Returns how far survey() or run_now() has come.
    [[nodiscard]] Progress progress() const;
    // Returns 0 until count() has run. `not_recorded` pipelines count as not done. [no lock]
    [[nodiscard]] unsigned percent(uint64_t not_recorded) const;
    // Returns the items that are ready and those that are left, with the guesses that were queued in this run.
    [[nodiscard]] Progress progress_with_guesses() const;
    [[nodiscard]] bool has_queued_items() const { return m_queued_items != 0; }
    // This number grows whenever catch_up() may have a newer checkpoint to write.
    [[nodiscard]] uint64_t changes() const { return m_changes; }
    [[nodiscard]] uint64_t predictions_built() const { return m_predictions_built; }
    // Use it only while no work is running.
    [[nodiscard]] WorkList& work_list() { return *m_work_list; }

private:
    using Items = std::vector<ScheduledQueue::Item>;
    struct alignas(uint64_t) Share {
        uint32_t ready;
        uint32_t not_done;
    };

    void begin(Progress::Phase phase, uint64_t total);
    void add_done();
    void queue_guesses(Items items);
    void count_ended_guess();
    [[nodiscard]] bool is_wanted(const Work& work) const;
    [[nodiscard]] bool may_guess(const Hash& module) const;
    [[nodiscard]] bool can_pay(const Predictions::Prediction& prediction) const;
    void measure_payoff_again();
    Outcome await_builds(StoredPipeline& pipeline);

    // The caller of these holds m_mutex.
    void count(const ScannedProgram& scanned);
    void count(const StoredPipeline& pipeline);
    void publish_tally();
    void add_items(ScannedProgram& scanned, Items& items);
    void add_items(StoredPipeline& pipeline, Items& items);
    void await_code(StoredPipeline& pipeline, std::span<const Hash> code);
    void add_pipelines_awaiting(const Hash& code, Items& items);
    void count_ended_item(ScannedProgram& scanned);

    void enqueue(Items items);
    void queue_pipelines_with_new_code();
    void queue_predictions();
    void queue_pair_guesses();
    void wait_for_queue();
    ScheduledQueue::Item item(const Work& work, std::function<void()> task);
    void run_unless_failed(const std::function<void()>& task);
    void translate_queued(ScannedProgram& scanned, uint64_t place);
    void build_queued(ScannedProgram& scanned, VariantStage& stage);
    size_t build_queued(PipelineBatch& batch);
    void warn_of_failure(const Outcome& outcome) const;

    const Context m_context;
    std::atomic<bool> m_stopped = false;
    std::stop_source m_stop_reading;
    std::optional<WorkList> m_work_list;
    std::optional<ProgramReader> m_reader;
    std::optional<Predictions> m_predictions;
    std::atomic<uint64_t> m_predictions_built = 0;
    std::atomic<bool> m_files_do_not_pay = false;
    size_t m_pipelines_measured = 0;
    bool m_all_was_done = false;

    // Under run_now() no job waits for another's build or logs a failure. The caller learns of both after count().
    bool m_runs_now = false;
    const plugins::SelectedPolicies* m_before_play = nullptr;
    ScheduledQueue* m_queue = nullptr;
    const ScheduledQueue::BuildBatch m_build_batch = [this](PipelineBatch& batch) { return build_queued(batch); };
    std::atomic<bool> m_has_queued = false;
    std::atomic<bool> m_is_predicting = false;
    std::atomic<bool> m_has_guessed_pairs = false;
    std::atomic<bool> m_has_failed =
        false; // Results may be lost, so no more work is done and no checkpoint is written.
    std::exception_ptr m_failure;
    std::atomic<uint64_t> m_queued_items = 0;
    std::atomic<uint64_t> m_changes = 0;
    std::atomic<Share> m_share = Share{0, 1};

    mutable std::mutex m_mutex;
    Progress m_progress;
    Tally m_tally;
    uint64_t m_guesses_queued = 0;
    uint64_t m_guesses_ended = 0;
    uint64_t m_unreadable_programs = 0; // Their files have changed since the scan, so they are left for the next run.
    uint32_t m_translations_queued = 0;
    // The pipelines that lack SPIR-V, each with whether it counts as Tally::needed_anyway.
    std::unordered_map<const StoredPipeline*, bool> m_without_code;
    // The same pipelines under each module or program that they wait for, since a translation or play may bring it.
    std::unordered_multimap<Hash, StoredPipeline*> m_awaiting_code;
};

} // namespace preheat::precompile
