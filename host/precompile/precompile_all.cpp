#include "host/precompile/precompile_all.hpp"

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

void count(const Outcome& outcome, std::string_view path, const std::string& place, Tally& tally,
           std::vector<Outcome>& remarks) {
    ++tally.of(outcome.verdict);
    ++tally.all;
    if (outcome.verdict != Verdict::ready && outcome.verdict != Verdict::left) {
        remarks.emplace_back(outcome).reason.insert(0, outcome.path == path ? place : "");
    }
}

// Keeps the worst outcome of each pipeline, over all the devices that it is built for.
class WorstOutcomes {
public:
    void add(const Hash& description, const Outcome& outcome) {
        m_descriptions.push_back(description);
        if (outcome.verdict == Verdict::left) {
            m_left.insert(description);
        } else if (outcome.verdict != Verdict::ready) {
            m_remarks[description].worsen(outcome.verdict, outcome.path, outcome.reason);
        }
    }

    void count_in(Summary& summary, History& history) {
        std::ranges::sort(m_descriptions);
        m_descriptions.erase(std::ranges::unique(m_descriptions).begin(), m_descriptions.end());
        for (const Hash& description : m_descriptions) {
            const auto remark = m_remarks.find(description);
            Outcome outcome = remark != m_remarks.end() ? remark->second : Outcome{};
            if (m_left.contains(description)) {
                outcome.worsen(Verdict::left, {});
            }
            count(outcome, {}, {}, summary.pipelines, summary.remarks);
            if (outcome.verdict != Verdict::ready && outcome.verdict != Verdict::left &&
                history.was_seen_in_play(description)) {
                summary.pipelines.needed_anyway += is_passed_over(outcome.verdict) ? 1 : 0;
                if (++summary.used_but_not_built == 1) {
                    summary.first_not_built = outcome;
                }
            }
        }
    }

private:
    // A game may have very many, so only those with a reason have an Outcome.
    std::vector<Hash> m_descriptions;
    std::unordered_set<Hash> m_left;
    std::unordered_map<Hash, Outcome> m_remarks;
};

void work(Precompiler& precompiler, const Options& options) try {
    precompiler.find_files(std::span{options.roots}.first(options.pipelines_only ? 0 : options.roots.size()),
                           options.shard, options.retry_failed);
    precompiler.survey(options.jobs, !options.look_only);
    if (!options.look_only) {
        precompiler.run_now(options.jobs, options.before_play.get());
    }
} catch (const FatalError&) {
    if (!precompiler.was_stopped()) {
        throw;
    }
}

// The work has a thread of its own, so that this one can report progress and stop it.
void work_and_wait(Precompiler& precompiler, const Options& options, store::Store& store,
                   const std::function<Progress()>& progress) {
    std::packaged_task<void()> task{[&] { work(precompiler, options); }};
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
    ended.get();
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
        if (!pipeline.is_for_another_device()) {
            worst.add(pipeline.description, list.outcome_of(pipeline));
        }
    }
}

// Returns true if the checkpoint then says that all is done.
bool update_checkpoint(const WorkList& list, const Tally& tally, const Options& options, const Context& context) {
    if (!list.device || !list.is_whole_game()) {
        return false;
    }
    const Hash scheduler = options.before_play ? options.before_play->scheduler_identity() : Hash{};
    const Hash identity = list.identity();
    if (!options.look_only) {
        write_checkpoint(context, identity, scheduler, extent_of(tally, options.before_play != nullptr));
    }
    return read_checkpoint(context, identity, scheduler) == Extent::all_done;
}

} // namespace

unsigned Summary::percent() const {
    const uint64_t not_done = programs.not_done() + pipelines.not_done() + not_recorded;
    const bool unknown = not_done == 0 && (programs.all + pipelines.all == 0 || stopped);
    return unknown ? 0 : percent_of(programs.ready + pipelines.ready, not_done);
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
        summary.prepared = !summary.stopped && update_checkpoint(list, tally, options, *context) && summary.prepared;
    }
    worst.count_in(summary, devices.front().history);
    return summary;
}

} // namespace preheat::precompile
