#include "host/precompile/precompiler.hpp"

#include "host/precompile/listing_cache.hpp"
#include "host/precompile/predict/stage_pairs.hpp"

#include <algorithm>
#include <utility>

namespace preheat::precompile {
namespace {

using namespace std::chrono_literals;

// An item takes several times the memory of a StoredPipeline, so run_now() queues only this many at a time.
constexpr size_t max_queued_pipelines = 8192;

Work translation_of(const ScannedProgram& scanned) {
    return {PREHEAT_WORK_TRANSLATION, scanned.program.stage, 0, scanned.program.hash()};
}

Work stage_of(const ScannedProgram& scanned, uint32_t variant) {
    return {PREHEAT_WORK_STAGE, scanned.program.stage, variant, scanned.program.hash()};
}

Work build_of(const StoredPipeline& pipeline) {
    return {.kind = PREHEAT_WORK_PIPELINE, .subject = pipeline.description};
}

} // namespace

Precompiler::Precompiler(Context context) : m_context(std::move(context)) {}

void Precompiler::stop() {
    m_stopped = true;
    m_stop_reading.request_stop();
    m_context.executor.stop();
}

void Precompiler::find_files(std::span<const std::filesystem::path> roots, Shard shard, bool retry_failed) {
    m_work_list.emplace(m_context, roots, shard, retry_failed, m_stopped);
    m_reader.emplace(m_context.translators, m_work_list->files, m_stop_reading.get_token());
}

Extent Precompiler::resume(const Hash& scheduler) {
    m_work_list->open_device();
    if (!m_work_list->device) {
        fail("there is no Vulkan device: {}", m_work_list->why_no_device);
    }
    const Extent extent = read_checkpoint(m_context, m_work_list->identity(), scheduler);
    m_all_was_done = extent == Extent::all_done;
    if (m_all_was_done) {
        m_work_list->problems.clear(); // The run that did the work has reported them.
        const std::lock_guard lock{m_mutex};
        m_tally.ready = m_work_list->files.size() + m_work_list->pipelines.size();
        publish_tally();
    }
    return extent;
}

void Precompiler::survey(unsigned jobs, bool sample_only) {
    if (!m_all_was_done) {
        begin(Progress::Phase::scanning, m_work_list->files.size());
        m_context.executor.while_listing([&] { m_work_list->list_files(jobs, [this] { add_done(); }); });
        m_work_list->check(jobs, sample_only);
    }
    for (const std::string& sentence : m_work_list->skipped_work()) {
        m_context.log.info("{}", sentence);
    }
    m_files_do_not_pay = m_work_list->payoff.files_do_not_pay();
    m_pipelines_measured = m_work_list->pipelines.size();
    if (m_work_list->pipeline_jobs && m_context.coverage.max_predictions != 0 && m_work_list->is_whole_game()) {
        m_predictions.emplace(m_context, *m_work_list->pipeline_jobs, m_stopped,
                              [this](const Hash& module) { return may_guess(module); });
    }
}

void Precompiler::begin(Progress::Phase phase, uint64_t total) {
    const std::lock_guard lock{m_mutex};
    m_progress = {phase, 0, total};
}

void Precompiler::add_done() {
    const std::lock_guard lock{m_mutex};
    ++m_progress.done;
}

Progress Precompiler::progress() const {
    const std::lock_guard lock{m_mutex};
    return m_progress;
}

void Precompiler::queue_guesses(Items items) {
    if (!items.empty()) {
        begin(Progress::Phase::compiling, items.size());
        const std::lock_guard lock{m_mutex};
        m_guesses_queued += items.size();
    }
    m_queue->add(std::move(items));
}

void Precompiler::count_ended_guess() {
    const std::lock_guard lock{m_mutex};
    ++m_progress.done;
    ++m_guesses_ended;
}

Progress Precompiler::progress_with_guesses() const {
    const std::lock_guard lock{m_mutex};
    const uint64_t left = m_tally.left - std::min(m_unreadable_programs, m_tally.left);
    return {Progress::Phase::compiling, m_tally.ready + m_guesses_ended, m_tally.ready + left + m_guesses_queued};
}

Outcome Precompiler::await_builds(StoredPipeline& pipeline) {
    Outcome outcome = m_work_list->outcome_of(pipeline);
    if (!outcome.awaiting.empty()) {
        m_work_list->pipeline_jobs->await_builds(outcome, PipelineJobs::name_of(pipeline.description));
        m_work_list->note(pipeline, outcome);
    }
    return outcome;
}

Tally Precompiler::count() {
    const std::lock_guard lock{m_mutex};
    if (m_all_was_done) {
        return m_tally;
    }
    m_without_code.clear();
    m_tally = {.given_up = m_work_list->gave_up_a_file ? 1U : 0U};
    for (ScannedProgram& scanned : m_work_list->programs) {
        if (!scanned.outcome.awaiting.empty()) {
            m_work_list->pipeline_jobs->await_builds(scanned.outcome, scanned.paths.front());
        }
        count(scanned);
    }
    for (StoredPipeline& pipeline : m_work_list->pipelines) {
        await_builds(pipeline);
        count(pipeline);
    }
    publish_tally();
    return m_tally;
}

Extent Precompiler::extent(bool is_done_before_play) const {
    const std::lock_guard lock{m_mutex};
    const Extent extent = extent_of(m_tally, is_done_before_play);
    // The next play may create the modules of a listed pipeline or pass its programs, so it must not take that one for
    // done.
    const auto is_listed = [](const auto& one) { return one.first->origin == PipelineOrigin::unknown; };
    const auto is_missing = [](const ScannedProgram& one) { return one.source == ScannedProgram::Source::nowhere; };
    const bool awaits_play = (m_context.played && std::ranges::any_of(m_without_code, is_listed)) ||
                             std::ranges::any_of(m_work_list->programs, is_missing);
    return extent == Extent::all_done && awaits_play ? Extent::all_tried : extent;
}

void Precompiler::count(const ScannedProgram& scanned) {
    ++m_tally.of(scanned.outcome.has_work ? Verdict::left : scanned.outcome.verdict);
}

void Precompiler::count(const StoredPipeline& pipeline) {
    if (pipeline.is_for_another_device()) {
        return;
    }
    ++m_tally.of(pipeline.has_work ? Verdict::left : pipeline.verdict);
    const bool is_needed = is_passed_over(pipeline.verdict) && m_context.history.was_seen_in_play(pipeline.description);
    m_tally.needed_anyway += is_needed ? 1 : 0;
    if (pipeline.verdict == Verdict::needs_pipeline) {
        m_without_code.emplace(&pipeline, is_needed);
    }
}

void Precompiler::publish_tally() {
    m_share = {static_cast<uint32_t>(m_tally.ready), static_cast<uint32_t>(m_tally.not_done())};
}

unsigned Precompiler::percent(uint64_t not_recorded) const {
    const Share share = m_share;
    return percent_of(share.ready, share.not_done + not_recorded);
}

bool Precompiler::is_wanted(const Work& work) const {
    return m_before_play == nullptr || m_before_play->place(m_context.history.item_of(work, {})).before_play != 0;
}

void Precompiler::run_now(unsigned jobs, const plugins::SelectedPolicies* before_play) {
    WorkList& list = *m_work_list;
    uint64_t pipelines_left = 0;
    for (StoredPipeline& pipeline : list.pipelines) {
        // A pipeline whose SPIR-V is missing may get it from the programs.
        pipeline.has_work = pipeline.has_work || pipeline.verdict == Verdict::needs_pipeline;
        pipelines_left += pipeline.has_work && list.pipeline_jobs ? 1 : 0;
    }
    if (pipelines_left != 0) {
        list.sort_by_first_use();
        list.pipeline_jobs->list_failures();
    }
    count();

    ScheduledQueue queue{jobs, m_context.log, [this] { return m_stopped || m_has_failed; }};
    m_queue = &queue;
    m_runs_now = true;
    m_reader->allow_more_memory();
    m_before_play = before_play;
    Items items;
    for (ScannedProgram& scanned : list.programs) {
        add_items(scanned, items);
    }
    const auto is_queued = [](const ScannedProgram& scanned) { return scanned.queued_items != 0; };
    begin(Progress::Phase::compiling,
          pipelines_left + static_cast<uint64_t>(std::ranges::count_if(list.programs, is_queued)));
    enqueue(std::exchange(items, {}));
    wait_for_queue();
    for (const auto& [file, problem] : m_reader->problems()) {
        list.problems.push_back(problem);
    }
    for (auto pipeline = list.pipelines.begin(); pipelines_left != 0 && pipeline != list.pipelines.end();) {
        add_items(*pipeline++, items);
        if (items.size() == max_queued_pipelines || pipeline == list.pipelines.end()) {
            enqueue(std::exchange(items, {}));
            wait_for_queue();
        }
    }
    list.drop_replaced_pipelines();
    // Only what is written is listed.
    m_context.store.flush();
    queue_predictions();
    wait_for_queue();
}

void Precompiler::wait_for_queue() {
    while (!m_stopped && !m_has_failed && !m_queue->before_play(100ms).finished_for) {
    }
    if (m_stopped || m_has_failed) {
        m_queue->close(platform::Deadline::max());
        std::rethrow_exception(m_failure ? m_failure : std::make_exception_ptr(FatalError{"stopped"}));
    }
}

void Precompiler::queue_work(ScheduledQueue& queue) {
    const std::lock_guard lock{m_mutex};
    m_queue = &queue;
    if (!m_all_was_done) {
        Items items;
        for (ScannedProgram& scanned : m_work_list->programs) {
            add_items(scanned, items);
        }
        for (StoredPipeline& pipeline : m_work_list->pipelines) {
            add_items(pipeline, items);
        }
        m_context.log.info("{}% is prepared, and {} items are queued", percent(0), items.size());
        enqueue(std::move(items));
    }
    queue_predictions();
    m_has_queued = true;
    m_changes += m_all_was_done ? 0 : 1;
}

void Precompiler::enqueue(Items items) {
    if (!items.empty()) {
        m_queued_items += items.size();
        m_queue->add(std::move(items));
    }
}

bool Precompiler::may_guess(const Hash& module) const {
    const auto is_from_files = [&] {
        const auto kind = candidate_kind_of(m_context.store, module);
        return kind && kind != CandidateModule::created;
    };
    return !m_work_list->payoff.guesses_do_not_pay() && !(m_files_do_not_pay && is_from_files());
}

// The libraries of recorded pipelines are no guesses.
bool Precompiler::can_pay(const Predictions::Prediction& prediction) const {
    return prediction.evidence == Predictions::Evidence::recording || may_guess(prediction.work.subject);
}

// A first play shows within seconds that the files do not pay, and thousands of guesses may be queued by then. After a
// splash screen it may show that they do.
void Precompiler::measure_payoff_again() {
    const size_t pipelines = m_work_list->pipelines.size();
    if (!m_context.played || !m_predictions || std::exchange(m_pipelines_measured, pipelines) == pipelines) {
        return;
    }
    const Payoff payoff = measure_payoff(m_context.store, *m_context.played);
    if (m_files_do_not_pay.exchange(payoff.files_do_not_pay()) != payoff.files_do_not_pay()) {
        m_predictions->guess_again();
        if (payoff.files_do_not_pay()) {
            m_context.log.info("{}", payoff.reasons().front());
        }
    }
}

// These need every stage, so they follow the last queued item.
void Precompiler::queue_pair_guesses() {
    const Work guessing{.kind = PREHEAT_WORK_PREDICTION};
    if (m_context.coverage.max_pair_guesses == 0 || !m_work_list->pipeline_jobs || !m_work_list->is_whole_game() ||
        m_all_was_done || m_queued_items != 0 || !is_wanted(guessing) || m_has_guessed_pairs.exchange(true)) {
        return;
    }
    const auto guess = [this] {
        PipelineJobs& jobs = *m_work_list->pipeline_jobs;
        Items items;
        for (PairGuess& one : guess_pairs(m_context, m_work_list->programs, jobs, m_stopped)) {
            const Work work = one.work;
            const auto build = [this, &jobs, one = std::move(one)] {
                run_unless_failed([&] { m_predictions_built += build_guess(m_context, jobs, one) ? 1 : 0; });
                count_ended_guess();
            };
            items.push_back({work, build});
        }
        queue_guesses(std::move(items));
    };
    m_queue->add({{guessing, [this, guess] { run_unless_failed(guess); }}});
}

// Predictions do not count towards how much is prepared, since the game may never ask for them.
void Precompiler::queue_predictions() {
    queue_pair_guesses();
    if (!m_predictions || m_is_predicting.exchange(true)) {
        return;
    }
    const auto predict = [this] {
        Items items;
        for (Predictions::Prediction& one : m_predictions->next()) {
            if (const Work work = one.work; is_wanted(work)) {
                items.push_back({work, [this, one = std::move(one)] {
                                     run_unless_failed([&] {
                                         m_predictions_built += can_pay(one) && m_predictions->make(one) ? 1 : 0;
                                     });
                                     count_ended_guess();
                                 }});
            }
        }
        queue_guesses(std::move(items));
        m_is_predicting = false;
    };
    m_queue->add({{{.kind = PREHEAT_WORK_PREDICTION}, [this, predict] { run_unless_failed(predict); }}});
}

void Precompiler::add_items(ScannedProgram& scanned, Items& items) {
    if (const Work work = translation_of(scanned); scanned.outcome.needs_source && is_wanted(work)) {
        const uint64_t first_use = m_runs_now ? 0 : m_context.history.item_of(work, {}).first_use;
        const uint64_t place = first_use << 32 | m_translations_queued++;
        if (scanned.is_in_file()) {
            m_reader->expect(scanned, place);
        }
        items.push_back(item(work, [this, &scanned, place] { translate_queued(scanned, place); }));
        ++scanned.queued_items;
        return;
    }
    for (VariantStage& stage : scanned.outcome.stages) {
        if (const Work work = stage_of(scanned, stage.variant); stage.left && is_wanted(work)) {
            items.push_back(item(work, [this, &scanned, &stage] { build_queued(scanned, stage); }));
            ++scanned.queued_items;
        }
    }
}

void Precompiler::add_items(StoredPipeline& pipeline, Items& items) {
    if (pipeline.has_work && is_wanted(build_of(pipeline))) {
        items.push_back({.work = build_of(pipeline), .build_batch = &m_build_batch, .pipeline = &pipeline});
    } else if (pipeline.has_work) {
        // The survey may have checked only a sample.
        items.push_back(item(build_of(pipeline), [this, &pipeline] {
            m_work_list->process(pipeline, JobMode::check);
            add_done();
        }));
    } else if (pipeline.verdict == Verdict::needs_pipeline) {
        const std::vector<Hash> awaited = m_work_list->awaited_by(pipeline);
        // The game may have created the modules since the check. Then catch_up() finds them.
        const bool has_all = awaited.empty() && pipeline.inputs == nullptr && m_work_list->pipeline_jobs;
        await_code(pipeline, has_all ? m_work_list->pipeline_jobs->modules_of(pipeline.description) : awaited);
    }
}

void Precompiler::await_code(StoredPipeline& pipeline, std::span<const Hash> code) {
    for (const Hash& one : code) {
        m_awaiting_code.emplace(one, &pipeline);
    }
}

// The layer and the search of the game's folder store modules, and tell nobody.
void Precompiler::queue_pipelines_with_new_code() {
    std::unique_lock lock{m_mutex};
    if (m_awaiting_code.empty()) {
        return;
    }
    lock.unlock();
    const std::vector<Hash> modules = m_context.store.keys(store::tables::modules);
    lock.lock();
    Items items;
    for (const Hash& module : modules) {
        add_pipelines_awaiting(module, items);
    }
    publish_tally();
    enqueue(std::move(items));
}

void Precompiler::add_pipelines_awaiting(const Hash& code, Items& items) {
    while (const auto awaiting = m_awaiting_code.extract(code)) {
        StoredPipeline& pipeline = *awaiting.mapped();
        if (m_without_code.contains(&pipeline) && m_work_list->awaited_by(pipeline).empty()) {
            --m_tally.needs_pipeline;
            m_tally.needed_anyway -= m_without_code.extract(&pipeline).mapped() ? 1 : 0;
            m_work_list->note(pipeline, {.verdict = Verdict::left, .has_work = true});
            count(pipeline);
            add_items(pipeline, items);
        }
    }
}

// A task queues what follows from it before it ends, so the queue never seems done too early.
ScheduledQueue::Item Precompiler::item(const Work& work, std::function<void()> task) {
    return {work, [this, task = std::move(task)] {
                run_unless_failed(task);
                ++m_changes;
                if (--m_queued_items == 0 && !m_runs_now) {
                    queue_pair_guesses();
                }
            }};
}

void Precompiler::run_unless_failed(const std::function<void()>& task) {
    try {
        if (!m_has_failed) {
            task();
        }
    } catch (const std::exception& error) {
        if (m_has_failed.exchange(true)) {
            return;
        }
        m_failure = std::current_exception();
        if (!m_stopped && !m_runs_now) {
            m_context.log.warn("nothing more is precompiled: {}", error.what());
        }
    }
}

void Precompiler::warn_of_failure(const Outcome& outcome) const {
    if (outcome.verdict >= Verdict::failed && !m_runs_now) {
        m_context.log.warn("{}: not precompiled: {}", outcome.path, outcome.reason);
    }
}

void Precompiler::translate_queued(ScannedProgram& scanned, uint64_t place) {
    const std::optional<Bytes> source =
        scanned.is_in_file() ? m_reader->take(scanned, place) : m_work_list->source_of(scanned);
    if (!source && scanned.is_in_file()) {
        if (!m_stopped) {
            m_context.store.erase(ListingCache::key_of(m_work_list->files[scanned.file]));
        }
        const std::lock_guard lock{m_mutex};
        ++m_unreadable_programs;
        return;
    }
    const Outcome outcome = m_work_list->shader_jobs->process(scanned, JobMode::build, source);
    warn_of_failure(outcome);

    const std::lock_guard lock{m_mutex};
    Items items;
    scanned.outcome = outcome;
    scanned.outcome.needs_source = false;
    add_items(scanned, items);
    for (const VariantStage& stage : outcome.stages) {
        add_pipelines_awaiting(stage.module, items);
    }
    for (const PlayedStages::Node* played : scanned.played) {
        add_pipelines_awaiting(played->inputs.translate->program.hash(), items);
    }
    count_ended_item(scanned);
    enqueue(std::move(items));
}

void Precompiler::build_queued(ScannedProgram& scanned, VariantStage& stage) {
    Outcome built = m_work_list->pipeline_jobs->build_stage(stage, JobMode::build);
    if (!m_runs_now) {
        m_work_list->pipeline_jobs->await_builds(built, stage.path);
    }
    warn_of_failure(built);
    const std::lock_guard lock{m_mutex};
    Outcome& outcome = scanned.outcome;
    outcome.add_stage_result(built);
    stage.left = built.has_work;
    outcome.has_work = outcome.needs_source || std::ranges::any_of(outcome.stages, &VariantStage::left);
    count_ended_item(scanned);
}

void Precompiler::count_ended_item(ScannedProgram& scanned) {
    m_progress.done += --scanned.queued_items == 0 ? 1 : 0;
    --m_tally.left;
    count(scanned);
    publish_tally();
}

size_t Precompiler::build_queued(PipelineBatch& batch) {
    const size_t taken = batch.size();
    size_t next_size = 1;
    run_unless_failed([&] {
        next_size = m_work_list->build_batch(batch, [this](StoredPipeline& pipeline) {
            if (!m_runs_now) {
                warn_of_failure(await_builds(pipeline));
            }
            const std::lock_guard lock{m_mutex};
            ++m_progress.done;
            --m_tally.left;
            count(pipeline);
            publish_tally();
            // The check stops at the first library that is left, and a later one may lack its code.
            if (pipeline.verdict == Verdict::needs_pipeline && !m_runs_now) {
                await_code(pipeline, m_work_list->awaited_by(pipeline));
            }
        });
        Items one_by_one;
        for (StoredPipeline* undone : batch) {
            one_by_one.push_back(
                {build_of(*undone), [this, alone = PipelineBatch{undone}]() mutable { build_queued(alone); }});
        }
        enqueue(std::move(one_by_one));
    });
    ++m_changes;
    m_queued_items -= taken;
    return next_size;
}

void Precompiler::catch_up() {
    if (!m_has_queued) {
        return;
    }
    run_unless_failed([this] {
        m_context.store.flush();
        WorkList& list = *m_work_list;
        // That reads all drafts, so it waits until no job replaces more.
        if (m_stopped || !has_queued_items()) {
            list.drop_replaced_pipelines();
        }
        for (StoredPipeline& found : list.new_pipelines()) {
            list.process(found, JobMode::check);
            const std::lock_guard lock{m_mutex};
            StoredPipeline& pipeline = list.pipelines.emplace_back(found);
            Items items;
            count(pipeline);
            add_items(pipeline, items);
            publish_tally();
            enqueue(std::move(items));
        }
        queue_pipelines_with_new_code();
        const std::optional<Hash> scheduler = m_queue->before_play(m_stopped ? 0ms : 100ms).finished_for;
        if (const Extent done = extent(scheduler.has_value()); done != Extent::unknown && !m_has_failed) {
            write_checkpoint(m_context, list.identity(), scheduler.value_or(Hash{}), done);
        }
        measure_payoff_again();
        queue_predictions();
    });
}

} // namespace preheat::precompile
