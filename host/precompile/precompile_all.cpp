#include "host/precompile/precompile_all.hpp"

#include "host/precompile/last_percent.hpp"
#include "host/precompile/precompiler.hpp"

#include <algorithm>
#include <future>

namespace preheat::precompile {
namespace {

constexpr std::chrono::milliseconds progress_period{100};

// Tells a program from the others in its file.
std::string place_in_file(const ScannedProgram& scanned) {
    return (scanned.place.offset != 0 ? format("at byte {}: ", scanned.place.offset) : "") +
           (scanned.program.entry.empty() ? "" : scanned.program.entry + ": ");
}

bool has_reason(Verdict verdict) {
    return verdict != Verdict::ready && verdict != Verdict::left;
}

void count(Outcome outcome, std::string_view path, const std::string& place, Tally& tally,
           std::vector<Outcome>& remarks) {
    outcome.worsen(outcome.has_work ? Verdict::left : Verdict::ready, {});
    ++tally.of(outcome.verdict);
    ++tally.all;
    if (has_reason(outcome.verdict)) {
        remarks.emplace_back(outcome).reason.insert(0, outcome.path == path ? place : "");
    }
}

// Keeps the worst outcome of each pipeline, over all the devices that it is built for. A game may have very many
// pipelines, so only those with a reason have an Outcome.
struct WorstOutcomes {
    std::vector<std::pair<Hash, Verdict>> verdicts;
    std::unordered_map<Hash, Outcome> with_reason;
};

void count_pipelines(WorstOutcomes& worst, History& history, Summary& summary) {
    std::ranges::sort(worst.verdicts);
    for (auto one = worst.verdicts.begin(); one != worst.verdicts.end(); ++one) {
        const auto& [description, verdict] = *one;
        if (one + 1 != worst.verdicts.end() && one[1].first == description) {
            continue; // The worst verdict of a pipeline is its last.
        }
        const Outcome outcome = has_reason(verdict) ? worst.with_reason.at(description) : Outcome{verdict};
        count(outcome, {}, {}, summary.pipelines, summary.remarks);
        if (has_reason(verdict) && history.was_seen_in_play(description)) {
            summary.pipelines.needed_anyway += is_passed_over(verdict) ? 1 : 0;
            if (++summary.used_but_not_built == 1) {
                summary.first_not_built = outcome;
            }
        }
    }
}

// The work has a thread of its own, so that this one can report progress and stop it.
void work_and_wait(Precompiler& precompiler, const Options& options, store::Store& store,
                   const std::function<Progress()>& progress) {
    std::packaged_task<void()> task{[&] {
        precompiler.find_files(std::span{options.roots}.first(options.pipelines_only ? 0 : options.roots.size()),
                               options.shard, options.retry_failed);
        precompiler.survey(options.jobs, !options.look_only);
        if (!options.look_only) {
            precompiler.run_now(options.jobs, options.before_play.get());
        }
    }};
    std::future<void> ended = task.get_future();
    {
        const platform::WorkThread thread{std::ref(task)};
        while (ended.wait_for(progress_period) != std::future_status::ready) {
            // On a full disk, going on would compile a whole game for nothing.
            if ((options.progress && !options.progress(progress())) ||
                (!options.look_only && store.flush_would_fail())) {
                precompiler.stop();
            }
        }
    }
    try {
        ended.get();
    } catch (const FatalError&) {
        if (!precompiler.was_stopped()) {
            throw;
        }
    }
    if (!options.look_only) {
        store.flush();
    }
    if (options.progress) {
        options.progress(progress());
    }
}

// Adds one device's results to `summary`, except for those of its pipelines, which go to `worst`.
void add_results(WorkList& list, Summary& summary, WorstOutcomes& worst) {
    std::ranges::move(list.problems, std::back_inserter(summary.problems));
    if (!summary.device) {
        summary.skipped_work = list.skipped_work();
        summary.payoff = list.payoff;
    }
    summary.skipped += list.skipped_sources + list.skipped_modules;
    summary.programs.all += list.skipped_sources + list.skipped_modules;
    summary.device = summary.device ? summary.device : list.device;
    summary.why_no_device = summary.why_no_device.empty() ? list.why_no_device : summary.why_no_device;
    summary.built += list.pipeline_jobs ? list.pipeline_jobs->built_count() : 0;
    for (const ScannedProgram& scanned : list.programs) {
        count(scanned.outcome, scanned.paths.front(), place_in_file(scanned), summary.programs, summary.remarks);
        if (scanned.outcome.verdict < Verdict::failed && scanned.outcome.has_stage) {
            ++(scanned.outcome.translated ? summary.translated : summary.reused);
        }
    }
    for (const StoredPipeline& pipeline : list.pipelines) {
        if (pipeline.is_for_another_device()) {
            continue;
        }
        worst.verdicts.emplace_back(pipeline.description, pipeline.verdict);
        if (has_reason(pipeline.verdict)) {
            const Outcome outcome = list.outcome_of(pipeline);
            worst.with_reason[pipeline.description].worsen(outcome.verdict, outcome.path, outcome.reason);
        }
    }
}

// Returns true if the checkpoint then says that all is done.
bool update_checkpoint(Precompiler& precompiler, const Options& options, const Context& context) {
    const WorkList& list = precompiler.work_list();
    if (!list.device || !list.is_whole_game()) {
        return false;
    }
    const Hash scheduler = options.before_play ? options.before_play->scheduler_identity() : Hash{};
    const Hash identity = list.identity();
    if (!options.look_only) {
        write_checkpoint(context, identity, scheduler, precompiler.extent(options.before_play != nullptr));
    }
    return read_checkpoint(context, identity, scheduler) == Extent::all_done;
}

} // namespace

unsigned Summary::percent() const {
    const uint64_t not_done = programs.not_done() + pipelines.not_done() + not_recorded;
    const uint64_t ready = programs.ready + pipelines.ready;
    const bool unknown = not_done == 0 && (programs.all + pipelines.all == 0 || stopped);
    const bool none_can_be_built = ready == 0 && programs.unsupported + pipelines.all != 0;
    return unknown || none_can_be_built ? 0 : percent_of(ready, not_done);
}

Summary precompile_all(const Options& options, std::span<const Context> devices) {
    Summary summary{.prepared = true};
    WorstOutcomes worst;
    Progress earlier{Progress::Phase::compiling};
    for (auto context = devices.begin(); context != devices.end() && !summary.stopped; ++context) {
        Precompiler precompiler{*context};
        // The devices share one progress bar.
        const auto progress = [&] {
            const Progress current = precompiler.progress();
            if (context == devices.begin()) {
                return current;
            }
            const bool is_compiling = current.phase == Progress::Phase::compiling;
            return is_compiling ? Progress{current.phase, earlier.done + current.done, earlier.total + current.total}
                                : earlier;
        };
        work_and_wait(precompiler, options, context->store, progress);
        if (devices.size() > 1) {
            context->executor.release();
        }
        earlier = progress();
        summary.stopped = precompiler.was_stopped();
        summary.predicted += precompiler.predictions_built();

        const Tally tally = precompiler.count();
        WorkList& list = precompiler.work_list();
        add_results(list, summary, worst);
        if (list.device && tally.left != 0) {
            summary.unfinished_devices.emplace_back(context->selection.maker(list.device->model), list.device->key);
        }
        if (list.device && list.is_whole_game() && !options.look_only && tally.ready != 0 && !context->played) {
            store_last_percent(context->store, list.device->key, precompiler.percent(0));
        }
        summary.prepared = !summary.stopped && update_checkpoint(precompiler, options, *context) && summary.prepared;
    }
    count_pipelines(worst, devices.front().history, summary);
    return summary;
}

} // namespace preheat::precompile
