#include "host/precompile/work_list.hpp"

#include "host/core/base/packing.hpp"
#include "host/core/platform/files.hpp"
#include "host/core/threads/task_group.hpp"
#include "host/precompile/listing_cache.hpp"
#include "host/precompile/predict/pipeline_hints.hpp"
#include "host/precompile/usage/listed_data.hpp"
#include "host/precompile/usage/lists.hpp"
#include "host/precompile/usage/missed_data.hpp"
#include "host/shaders/scan/game_files.hpp"
#include "host/shaders/scan/walk.hpp"

#include <algorithm>
#include <utility>

namespace preheat::precompile {
namespace {

// Checking one pipeline takes less time than waking a thread.
constexpr size_t pipelines_per_task = 128;
constexpr size_t sample_length = 8;
constexpr size_t max_batch_size = 64;

using Source = ScannedProgram::Source;

std::unordered_set<Hash> identities_of(std::span<const scan::File> files) {
    std::unordered_set<Hash> identities;
    for (const scan::File& file : files) {
        try {
            identities.insert(file.state().identity);
        } catch (const Error&) {
            continue; // list_files() reports the problem.
        }
    }
    return identities;
}

bool is_left_to_workers(const Context& context, const StoredPipeline& pipeline) {
    return context.executor.runs_in_this_process() && is_strangers_pipeline(context.store, pipeline.description);
}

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
    files.assign(walk.files.begin(), walk.files.end());
    problems = std::move(walk.problems);
    std::set<Hash> added;
    for (const auto& [name, file] : context.added.files()) {
        files.push_back(file);
        added.insert(file.state().version);
    }
    m_added_programs = context.added.programs();
    for (const auto& program : m_added_programs) {
        added.insert(program->id.hash());
    }
    m_files_version =
        hash_of(version_of(walk.files), added, last_miss(context.store), last_import_of_inputs(context.store));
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

std::deque<StoredPipeline> WorkList::new_pipelines() const {
    std::deque<StoredPipeline> found = stored_pipelines();
    std::unordered_set<Hash> known;
    const std::lock_guard lock{m_mutex};
    for (const StoredPipeline& pipeline : pipelines) {
        known.insert(pipeline.description);
    }
    std::erase_if(found, [&](const StoredPipeline& one) {
        return known.contains(one.description) || m_played_pipelines.was_replaced(one.description);
    });
    return found;
}

void WorkList::open_device() {
    try {
        device = m_context.executor.open_device();
        pipeline_jobs.emplace(m_context, *device, m_retry_failed);
        m_context.usage.note_version(m_context.selection.maker(device->model), device->key);
        note_if_listed(m_context.store, m_context.selection.configuration, *device);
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
    shader_jobs.emplace(m_context, m_played_stages, pipeline_jobs ? &*pipeline_jobs : nullptr, m_retry_failed);
}

void WorkList::list_files(unsigned jobs, const std::function<void()>& one_listed) {
    ListingCache listings{m_context.executor, m_context.store, scan::Scanner{m_context.translators}.identity(),
                          m_retry_failed};
    std::vector<scan::Listing> results(files.size());
    threads::TaskGroup tasks{jobs, m_stop};
    if (!shader_jobs) {
        tasks.add([this] { open_device(); });
    }
    if (m_context.selection.has_files) {
        tasks.add([this] { m_played_stages.load(); });
    }
    if (m_context.selection.has_files && m_context.selection.has_unknown) {
        tasks.add([this] { m_played_pipelines.load(); });
    }
    for (size_t file = 0; file != files.size(); ++file) {
        tasks.add([&, file] {
            results[file] = listings.of(files[file]);
            one_listed();
        });
    }
    tasks.finish();
    gave_up_a_file = listings.gave_up();
    find_code_of_own_drafts();
    collect_programs(std::move(results));
    add_played_pipelines();
}

void WorkList::find_code_of_own_drafts() {
    for (const PlayedPipelines::Entry& entry : m_played_pipelines.entries()) {
        if (!is_whole_game() && m_shard.owns(entry.key)) {
            for (const Hash& program : m_played_pipelines.programs_of(entry.key)) {
                m_code_of_own_drafts.insert(
                    m_played_stages.programs().at(program).front()->inputs.translate->program.content);
            }
        }
    }
}

bool WorkList::takes(const ProgramId& program) const {
    return !m_context.coverage.uncached_stages.contains(program.stage) &&
           (m_shard.owns(program.hash()) || m_code_of_own_drafts.contains(program.content));
}

void WorkList::collect_programs(std::vector<scan::Listing> listings) {
    std::set<Hash> shipped;
    std::vector<scan::PipelineHint> hints;
    std::unordered_map<Hash, size_t> index_of;
    std::set<std::pair<size_t, std::filesystem::path>> folders;
    for (size_t file = 0; file != listings.size(); ++file) {
        std::ranges::move(listings[file].problems, std::back_inserter(problems));
        std::ranges::move(listings[file].pipelines, std::back_inserter(hints));
        for (scan::Find& find : listings[file].finds) {
            if (is_spirv(find.program)) {
                shipped.insert(find.program.content);
            }
            if (!takes(find.program)) {
                continue;
            }
            const std::filesystem::path path = scan::path_of(files[file].path, find.place);
            const auto [entry, is_new] = index_of.try_emplace(find.program.hash(), programs.size());
            if (is_new) {
                programs.push_back({std::move(find.program),
                                    {path.string()},
                                    file,
                                    std::move(find.place),
                                    files[file].read ? Source::added_file : Source::file});
                continue;
            }
            auto& paths = programs[entry->second].paths;
            if (path.parent_path() != std::filesystem::path{paths.front()}.parent_path() &&
                folders.emplace(entry->second, path.parent_path()).second) {
                paths.push_back(path.string());
            }
        }
    }
    for (size_t index = 0; index != m_added_programs.size(); ++index) {
        const AddedSources::AddedProgram& added = *m_added_programs[index];
        if (takes(added.id) && index_of.try_emplace(added.id.hash(), programs.size()).second) {
            programs.push_back({added.id, {added.name}, index, {}, Source::added_program});
        }
    }
    add_played_programs(index_of);
    if (!files.empty() && !m_stop) {
        store_pipeline_hints(m_context.store, hints, &shipped);
    }
    if (m_context.played && !files.empty() && !m_stop) {
        note_shipped_modules(m_context.store, shipped);
        payoff = measure_payoff(m_context.store, *m_context.played);
        skip_programs_that_cannot_pay();
    }
}

void WorkList::add_played_programs(const std::unordered_map<Hash, size_t>& index_of) {
    if (m_played_stages.programs().empty()) {
        return;
    }
    const std::vector<Hash> stored_keys = m_context.store.keys(store::tables::programs);
    const std::unordered_set<Hash> stored{stored_keys.begin(), stored_keys.end()};
    std::unordered_map<Hash, size_t> index_of_content;
    for (size_t index = 0; index != programs.size(); ++index) {
        index_of_content.try_emplace(programs[index].program.content, index);
    }
    std::optional<std::unordered_set<Hash>> scanned_files;
    const auto was_scanned = [&](const PlayedStages::Node* node) {
        const std::string& path = node->inputs.translate->path;
        const std::optional<scan::SplitPath> place = path.empty() ? std::nullopt : scan::split_path(path);
        if (!place) {
            return false;
        }
        scanned_files = scanned_files ? std::move(scanned_files) : identities_of(files);
        return std::ranges::any_of(identities_of(std::array{scan::File{place->file}}),
                                   [&](const Hash& file) { return scanned_files->contains(file); });
    };
    const auto is_no_longer_shipped = [&](const PlayedStages::Node* node) {
        const std::string& path = node->inputs.translate->path;
        return !path.empty() && (!scan::split_path(path) || was_scanned(node));
    };
    const bool scan_is_complete = problems.empty() && !gave_up_a_file && !m_stop;
    for (const auto& [hash, translations] : m_played_stages.programs()) {
        const ProgramId& program = translations.front()->inputs.translate->program;
        const auto add_to = [&](ScannedProgram& scanned, const PlayedStages::Translations& played) {
            scanned.played.insert(scanned.played.end(), played.begin(), played.end());
        };
        const auto same_bytes = index_of_content.find(program.content);
        const bool is_stored = stored.contains(program.content);
        if (const auto found = index_of.find(hash); found != index_of.end()) {
            add_to(programs[found->second], translations);
        } else if (!takes(program) || !m_context.translators.take(program.format)) {
            continue; // The command does not have a translator that is linked into the game.
        } else if (same_bytes != index_of_content.end() && !is_stored) {
            add_to(programs[same_bytes->second], translations);
        } else if (!std::ranges::all_of(translations, is_no_longer_shipped)) {
            programs.push_back({.program = program,
                                .paths = {translate::name_of(program)},
                                .source = is_stored ? Source::store : Source::nowhere,
                                .played = translations});
        } else if (scan_is_complete && std::ranges::any_of(translations, was_scanned)) {
            // A file that is missing may be on a disk that is not mounted, but this one has other content.
            for (PlayedStages::Node* node : translations) {
                m_played_stages.set_replaced(*node);
            }
        }
    }
}

void WorkList::add_played_pipelines() {
    std::unordered_set<Hash> names;
    for (const PlayedPipelines::Entry& entry : m_played_pipelines.entries()) {
        names.insert(entry.name);
    }
    if (names.empty()) {
        return;
    }
    std::erase_if(pipelines, [&](const StoredPipeline& one) {
        return names.contains(one.description) || m_played_pipelines.was_replaced(one.description);
    });
    for (const PlayedPipelines::Entry& entry : m_played_pipelines.entries()) {
        if (m_shard.owns(entry.key)) {
            pipelines.push_back({.description = entry.name, .inputs = &entry.key});
        }
    }
}

std::optional<Bytes> WorkList::source_of(const ScannedProgram& scanned) const {
    if (scanned.source == Source::added_program) {
        return m_added_programs[scanned.file]->bytes;
    }
    return m_context.store.get({store::tables::programs, scanned.program.content});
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
    const auto waits_for_workers = [](const StoredPipeline& one) {
        return one.verdict == Verdict::left && !one.has_work;
    };
    if (const auto count = std::ranges::count_if(pipelines, waits_for_workers); count != 0) {
        sentences.push_back(format("Pipelines from other people's lists are not compiled inside the game. `preheat "
                                   "precompile` compiles the {} that are left.",
                                   count));
    }
    return sentences;
}

void WorkList::check(unsigned jobs, bool sample_only) {
    // A pipeline's description may depend on what the programs translate to.
    threads::TaskGroup program_tasks{jobs, m_stop};
    for (ScannedProgram& scanned : programs) {
        program_tasks.add([&] { scanned.outcome = shader_jobs->process(scanned, JobMode::check, std::nullopt); });
    }
    program_tasks.finish();
    threads::TaskGroup tasks{jobs, m_stop};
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
        if (pipeline.inputs == nullptr && pipeline_jobs->has_built(pipeline.description)) {
            note(pipeline, {});
        } else if (!sample_only || left_in_a_row < sample_length) {
            process(pipeline, JobMode::check);
        }
        left_in_a_row = pipeline.verdict == Verdict::left ? left_in_a_row + 1 : 0;
    }
}

void WorkList::process(StoredPipeline& pipeline, JobMode mode) {
    const bool only_checks = is_left_to_workers(m_context, pipeline);
    mode = only_checks ? JobMode::check : mode;
    const auto finish = [&](Outcome outcome) {
        outcome.has_work = outcome.has_work && !only_checks;
        note(pipeline, std::move(outcome));
    };
    if (pipeline.inputs != nullptr) {
        Hash name = pipeline.description;
        Outcome outcome = m_played_pipelines.update(*pipeline.inputs, name, *pipeline_jobs, mode);
        if (const std::lock_guard lock{m_mutex}; name != pipeline.description) {
            pipeline.description = name;
        }
        if (outcome.verdict != Verdict::ready) {
            // Only the workers translate a stranger's stages.
            return finish(only_checks ? Outcome{.verdict = Verdict::left} : std::move(outcome));
        }
    }
    finish(pipeline_jobs->build_pipeline(pipeline.description, mode));
}

std::vector<Hash> WorkList::awaited_by(const StoredPipeline& pipeline) const {
    if (pipeline.inputs != nullptr) {
        const std::set<Hash> awaited = m_played_pipelines.awaited_programs(*pipeline.inputs);
        return {awaited.begin(), awaited.end()};
    }
    std::vector<Hash> modules = pipeline_jobs->modules_of(pipeline.description);
    std::erase_if(modules, [&](const Hash& module) { return pipeline_jobs->has_code({&module, 1}); });
    return modules;
}

void WorkList::drop_replaced_pipelines() {
    m_played_pipelines.drop_replaced();
    if (const std::unordered_set<Hash> obsolete = m_played_stages.take_obsolete(); !obsolete.empty()) {
        m_context.log.info("{} pipelines were erased, since the game no longer makes their stages",
                           drop_stage_inputs(m_context.store, m_context.history, obsolete));
    }
}

void WorkList::sort_by_first_use() {
    const auto name = [](const StoredPipeline& one) { return one.description.short_form(); };
    std::ranges::sort(pipelines, {}, name);
    // The History would load all its entries into memory.
    m_context.store.for_each(store::tables::history, [&](const Hash& subject, ByteView stored) {
        for (StoredPipeline& found : std::ranges::equal_range(pipelines, subject.short_form(), {}, name)) {
            found.first_use = unpack<HistoryEntry>(stored).first_use;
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
        process(only, JobMode::build);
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
    std::vector<Hash> names;
    std::unique_lock lock{m_mutex};
    for (const StoredPipeline& pipeline : pipelines) {
        // One that our tables refused is built once the game has created it.
        if (pipeline.origin == PipelineOrigin::created_here) {
            names.push_back(hash_of(pipeline.description));
        } else if (pipeline.inputs == nullptr || *pipeline.inputs != pipeline.description) {
            names.push_back(pipeline.description);
        }
    }
    lock.unlock();
    // Several inputs may give one pipeline.
    std::ranges::sort(names);
    names.erase(std::ranges::unique(names).begin(), names.end());
    const Hash descriptions = hash_of(names);
    return hash_of(m_files_version, translators, m_context.coverage, m_context.defaults.identity(), descriptions,
                   device->key, device->enabled_hash, device->libraries, device->shared_sets, device->conventions,
                   m_context.played.has_value(), payoff.files_do_not_pay());
}

} // namespace preheat::precompile
