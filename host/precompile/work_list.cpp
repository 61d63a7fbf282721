#include "host/precompile/work_list.hpp"

#include "host/core/base/packing.hpp"
#include "host/core/platform/files.hpp"
#include "host/core/threads/task_group.hpp"
#include "host/precompile/listing_cache.hpp"
#include "host/precompile/usage/missed_data.hpp"
#include "host/shaders/scan/walk.hpp"

#include <algorithm>
#include <utility>

namespace preheat::precompile {
namespace {

// Checking one pipeline takes less time than waking a thread.
constexpr size_t pipelines_per_task = 128;
constexpr size_t sample_length = 8;
constexpr size_t max_batch_size = 64;

} // namespace

Hash version_of(std::span<const std::filesystem::path> files) {
    std::set<Hash> versions;
    for (const std::filesystem::path& file : files) {
        try {
            versions.insert(hash_of(platform::file_state(file).version, file.filename().string()));
        } catch (const Error&) {
            continue; // list_files() reports the problem.
        }
    }
    return hash_of(versions);
}

WorkList::WorkList(const Context& context, std::span<const std::filesystem::path> roots, Shard shard, bool retry_failed,
                   const std::atomic<bool>& stop)
    : m_context(context), m_shard(shard), m_retry_failed(retry_failed), m_stop(stop) {
    context.defaults.add_scanned(roots);
    scan::Walk walk = scan::walk(context.selection.has_files ? roots : roots.first(0));
    files = std::move(walk.files);
    problems = std::move(walk.problems);
    m_files_version = hash_of(version_of(files), last_miss(context.store));
    pipelines = stored_pipelines();
    payoff = context.played ? measure_payoff(context.store, *context.played) : Payoff{};
}

std::deque<StoredPipeline> WorkList::stored_pipelines() const {
    std::deque<StoredPipeline> stored;
    if (m_context.selection.is_superseded && device && !device->is_games_device) {
        return stored;
    }
    for (const auto& [description, origin] : m_context.selection.pipelines(m_context.store)) {
        if (m_shard.owns(description)) {
            stored.push_back({.description = description, .origin = origin});
        }
    }
    return stored;
}

void WorkList::open_device() {
    try {
        device = m_context.executor.open_device();
        pipeline_jobs.emplace(m_context, *device, m_retry_failed);
        m_context.usage.note_version(m_context.selection.maker(device->model), device->key);
        if (m_context.played && m_context.selection.has_files) {
            payoff = measure_payoff(m_context.store, *m_context.played, device->key);
        }
        if (m_context.selection.is_superseded) {
            pipelines = stored_pipelines();
        }
    } catch (const Error& error) {
        if (error.code() == PREHEAT_INVALID) {
            throw;
        }
        why_no_device = error.what();
    }
    shader_jobs.emplace(m_context, pipeline_jobs ? &*pipeline_jobs : nullptr, m_retry_failed);
}

void WorkList::list_files(unsigned jobs, const std::function<void()>& one_listed) {
    ListingCache listings{m_context.executor, m_context.store, scan::Scanner{m_context.translators}.identity(),
                          m_retry_failed};
    std::vector<scan::Listing> results(files.size());
    threads::TaskGroup tasks{jobs, m_stop};
    if (!shader_jobs) {
        tasks.add([this] { open_device(); });
    }
    for (size_t file = 0; file != files.size(); ++file) {
        tasks.add([&, file] {
            results[file] = listings.of(files[file]);
            one_listed();
        });
    }
    tasks.finish();
    gave_up_a_file = listings.gave_up();
    collect_programs(std::move(results));
}

void WorkList::collect_programs(std::vector<scan::Listing> listings) {
    std::set<Hash> shipped;
    std::unordered_map<Hash, size_t> index_of;
    std::set<std::pair<size_t, std::filesystem::path>> folders;
    for (size_t file = 0; file != listings.size(); ++file) {
        std::ranges::move(listings[file].problems, std::back_inserter(problems));
        for (scan::Find& find : listings[file].finds) {
            if (m_context.played && is_spirv(find.program)) {
                shipped.insert(find.program.content);
            }
            if (m_context.coverage.uncached_stages.contains(find.program.stage) || !m_shard.owns(find.program.hash())) {
                continue;
            }
            const std::filesystem::path path = scan::path_of(files[file], find.place);
            const auto [entry, is_new] = index_of.try_emplace(find.program.hash(), programs.size());
            if (is_new) {
                const Outcome not_reached{.verdict = Verdict::left, .needs_source = true, .has_work = true};
                programs.push_back(
                    {std::move(find.program), {path.string()}, file, std::move(find.place), not_reached});
                continue;
            }
            auto& paths = programs[entry->second].paths;
            if (path.parent_path() != std::filesystem::path{paths.front()}.parent_path() &&
                folders.emplace(entry->second, path.parent_path()).second) {
                paths.push_back(path.string());
            }
        }
    }
    if (m_context.played && !files.empty() && !m_stop) {
        note_shipped_modules(m_context.store, shipped);
        payoff = measure_payoff(m_context.store, *m_context.played);
        skip_programs_that_cannot_pay();
    }
}

void WorkList::skip_programs_that_cannot_pay() {
    skipped_sources = std::erase_if(programs, [](const ScannedProgram& one) { return !is_spirv(one.program); });
    if (!payoff.files_do_not_pay()) {
        return;
    }
    // The pipelines of an imported list get their code from the files.
    std::unordered_set<Hash> listed;
    for (const StoredPipeline& pipeline : pipelines) {
        if (pipeline_jobs && pipeline.origin == PipelineOrigin::unknown) {
            const std::vector<Hash> modules = pipeline_jobs->modules_of(pipeline.description);
            listed.insert(modules.begin(), modules.end());
        }
    }
    skipped_modules =
        std::erase_if(programs, [&](const ScannedProgram& one) { return !listed.contains(one.program.content); });
}

std::vector<std::string> WorkList::skipped_work() const {
    std::vector<std::string> sentences = payoff.reasons();
    if (skipped_sources != 0) {
        sentences.emplace_back("Shader sources are not translated: the game gives Vulkan SPIR-V of its own, which a "
                               "translation would not match.");
    }
    if (m_context.played && !programs.empty()) {
        sentences.emplace_back("No module is compiled with a layout from reflection: the game has its own pipeline "
                               "layouts.");
    }
    return sentences;
}

void WorkList::check(unsigned jobs, bool sample_only) {
    threads::TaskGroup tasks{jobs, m_stop};
    for (ScannedProgram& scanned : programs) {
        tasks.add([&] { scanned.outcome = shader_jobs->process(scanned, std::nullopt); });
    }
    for (size_t first = 0; pipeline_jobs && first < pipelines.size(); first += pipelines_per_task) {
        const size_t end = std::min(first + pipelines_per_task, pipelines.size());
        tasks.add([=, this] { check_pipelines(first, end, sample_only); });
    }
    tasks.finish();
}

void WorkList::check_pipelines(size_t first, size_t end, bool sample_only) {
    size_t left_in_a_row = 0;
    for (size_t i = first; i != end && !m_stop; ++i) {
        StoredPipeline& pipeline = pipelines[i];
        if (pipeline_jobs->has_built(pipeline.description)) {
            note(pipeline, {});
        } else if (!sample_only || left_in_a_row < sample_length) {
            note(pipeline, pipeline_jobs->build_pipeline(pipeline.description, JobMode::check));
        }
        left_in_a_row = pipeline.verdict == Verdict::left ? left_in_a_row + 1 : 0;
    }
}

void WorkList::sort_by_first_use() {
    const auto name = [](const StoredPipeline& one) { return one.description.short_form(); };
    std::ranges::sort(pipelines, {}, name);
    // The History would load all its entries into memory.
    m_context.store.for_each(store::tables::history, [&](const Hash& subject, ByteView stored) {
        const auto found = std::ranges::lower_bound(pipelines, subject.short_form(), {}, name);
        if (found != pipelines.end() && found->description == subject) {
            found->first_use = unpack<HistoryEntry>(stored).first_use;
        }
    });
    std::ranges::sort(pipelines, {}, &StoredPipeline::first_use);
}

size_t WorkList::build_batch(PipelineBatch& batch, const std::function<void(StoredPipeline&)>& done) {
    const auto quick_until = std::chrono::steady_clock::now() + Executor::batch_time;
    const auto was_quick = [&] { return std::chrono::steady_clock::now() < quick_until; };
    const PipelineBatch taken = std::exchange(batch, {});
    const size_t larger = std::min(2 * taken.size(), max_batch_size);
    if (StoredPipeline& only = *taken.front(); taken.size() == 1) {
        note(only, pipeline_jobs->build_pipeline(only.description, JobMode::build));
        const bool grows =
            only.verdict == Verdict::ready && was_quick() && pipeline_jobs->can_be_batched(only.description);
        done(only);
        return grows ? larger : 1;
    }
    std::vector<Hash> descriptions(taken.size());
    std::ranges::transform(taken, descriptions.begin(), &StoredPipeline::description);
    const std::vector<Hash> built = pipeline_jobs->build_batch(descriptions);
    auto next_built = built.begin();
    for (StoredPipeline* pipeline : taken) {
        if (next_built != built.end() && *next_built == pipeline->description) {
            ++next_built;
            note(*pipeline, {});
            done(*pipeline);
        } else {
            batch.push_back(pipeline);
        }
    }
    return batch.empty() && was_quick() ? larger : 1;
}

void WorkList::note(StoredPipeline& pipeline, Outcome outcome) {
    pipeline.verdict = outcome.verdict;
    pipeline.has_work = outcome.has_work;
    const std::lock_guard lock{m_mutex};
    if (outcome.awaiting.empty() && outcome.reason.empty()) {
        m_outcomes.erase(pipeline.description);
    } else {
        m_outcomes[pipeline.description] = std::move(outcome);
    }
}

Outcome WorkList::outcome_of(const StoredPipeline& pipeline) {
    const std::lock_guard lock{m_mutex};
    const auto noted = m_outcomes.find(pipeline.description);
    return noted != m_outcomes.end() ? noted->second : Outcome{.verdict = pipeline.verdict};
}

Hash WorkList::identity() const {
    std::set<Hash> translators{scan::Scanner{m_context.translators}.identity()};
    for (const auto& translator : m_context.translators.all()) {
        translators.insert(translator->identity());
    }
    // XOR makes the order of the pipelines irrelevant.
    Hash descriptions;
    for (const StoredPipeline& pipeline : pipelines) {
        // One that our tables refused is built once the game has created it.
        const Hash name =
            pipeline.origin == PipelineOrigin::created_here ? hash_of(pipeline.description) : pipeline.description;
        std::ranges::transform(descriptions.bytes, name.bytes, descriptions.bytes.begin(), std::bit_xor{});
    }
    return hash_of(m_files_version, translators, m_context.coverage, m_context.defaults.identity(), descriptions,
                   device->key, device->enabled_hash, device->libraries, device->shared_sets,
                   m_context.played.has_value(), payoff.files_do_not_pay());
}

} // namespace preheat::precompile
