#include "host/prepare/precompile.hpp"

#include "host/prepare/crew.hpp"
#include "host/prepare/listings.hpp"
#include "host/prepare/programs.hpp"
#include "host/scan/walk.hpp"

#include <algorithm>
#include <future>

namespace preheat::prepare {
namespace {

constexpr std::chrono::milliseconds progress_period{100};

struct DeclaredPipeline {
    Hash description;
    Outcome outcome{.verdict = Verdict::left, .has_work = true};
};

// For a file with several programs.
std::string place_in_file(const Unit& unit) {
    return (unit.place.offset != 0 ? format("at byte {}: ", unit.place.offset) : "") +
           (unit.program.entry.empty() ? "" : unit.program.entry + ": ");
}

// The files are read twice: first to learn what there is, then for the programs that must be translated. So the
// total is known before the work starts, and only a few programs are in memory at a time.
class Run {
public:
    Run(const Order& order, const Means& means) : m_order(order), m_means(means), m_scanner(means.translators) {}

    void work() {
        try {
            list_files();
            look();
            if (!m_order.look_only) {
                make_programs();
                make_pipelines();
            }
        } catch (const Breakdown&) {
            if (!m_stop) {
                throw;
            }
        }
    }

    // Both are for the thread that waits for work().
    [[nodiscard]] Progress progress() const {
        const std::lock_guard lock{m_mutex};
        return m_progress;
    }
    void stop() {
        m_stop = true;
        m_means.workshop.stop();
    }

    Summary summary() {
        for (Unit& unit : m_units) {
            count(unit.outcome, unit.paths.front(), place_in_file(unit), m_summary.programs);
            if (unit.outcome.verdict != Verdict::failed && unit.outcome.has_stage) {
                ++(unit.outcome.translated ? m_summary.translated : m_summary.reused);
            }
        }
        for (DeclaredPipeline& pipeline : m_pipelines) {
            count(pipeline.outcome, Builds::name_of(pipeline.description), "", m_summary.pipelines);
        }
        m_summary.built = m_builds ? m_builds->handed_to_driver() : 0;
        m_summary.stopped = m_stop;
        return std::move(m_summary);
    }

private:
    void begin(Progress::Phase phase, uint64_t total) {
        const std::lock_guard lock{m_mutex};
        m_progress = {phase, 0, total};
    }

    void one_done() {
        const std::lock_guard lock{m_mutex};
        ++m_progress.done;
    }

    void open_device() {
        try {
            m_summary.device = m_means.workshop.open_device();
        } catch (const Error& error) {
            if (error.code() == PREHEAT_INVALID) {
                throw;
            }
            m_summary.why_no_device = error.what();
        }
    }

    void list_files() {
        scan::Walk walk = scan::walk(m_order.roots);
        m_files = std::move(walk.files);
        m_summary.problems = std::move(walk.problems);
        begin(Progress::Phase::scanning, m_files.size());

        const Listings listings{m_means.workshop, m_means.store, m_scanner.identity(), m_order.retry_failed};
        std::vector<scan::Listing> results(m_files.size());
        Crew crew{m_order.jobs, m_stop};
        crew.add([this] { open_device(); });
        for (size_t file = 0; file != m_files.size(); ++file) {
            crew.add([&, file] {
                results[file] = listings.of(m_files[file]);
                one_done();
            });
        }
        crew.finish();
        gather_units(std::move(results));
    }

    void gather_units(std::vector<scan::Listing> listings) {
        std::unordered_map<Hash, size_t> index_of;
        std::set<std::pair<size_t, std::filesystem::path>> folders;
        for (size_t file = 0; file != listings.size(); ++file) {
            std::ranges::move(listings[file].problems, std::back_inserter(m_summary.problems));
            for (scan::Find& find : listings[file].finds) {
                if (m_means.reach.uncached_stages.contains(find.program.stage) ||
                    !m_order.shard.owns(find.program.hash())) {
                    continue;
                }
                const std::filesystem::path path = scan::path_of(m_files[file], find.place);
                const auto [entry, is_new] = index_of.try_emplace(find.program.hash(), m_units.size());
                if (is_new) {
                    const Outcome not_reached{.verdict = Verdict::left, .needs_source = true, .has_work = true};
                    m_units.push_back({std::move(find.program), {path}, file, std::move(find.place), not_reached});
                    continue;
                }
                auto& paths = m_units[entry->second].paths;
                if (path.parent_path() != std::filesystem::path{paths.front()}.parent_path() &&
                    folders.emplace(entry->second, path.parent_path()).second) {
                    paths.push_back(path);
                }
            }
        }
    }

    void look() {
        if (m_summary.device) {
            m_builds.emplace(m_means, *m_summary.device, m_order.retry_failed);
            m_means.usage.note_version(m_summary.device->model, m_summary.device->key);
        }
        m_programs.emplace(m_means, m_builds ? &*m_builds : nullptr, m_order.retry_failed);
        for (const Hash& description : m_means.store.keys(store::tables::pipelines)) {
            if (m_order.shard.owns(description)) {
                m_pipelines.push_back({description});
            }
        }
        Crew crew{m_order.jobs, m_stop};
        for (Unit& unit : m_units) {
            crew.add([&] { unit.outcome = m_programs->advance(unit, Effort::look, std::nullopt); });
        }
        for (DeclaredPipeline& pipeline : m_pipelines) {
            if (m_builds) {
                crew.add([&] { pipeline.outcome = m_builds->pipeline(pipeline.description, Effort::look); });
            }
        }
        crew.finish();
    }

    [[nodiscard]] bool can_make(const Outcome& program) const {
        return program.needs_source || (program.has_work && m_builds);
    }
    // One whose SPIR-V is missing may get it from the programs.
    [[nodiscard]] bool can_make(const DeclaredPipeline& pipeline) const {
        return m_builds && (pipeline.outcome.has_work || pipeline.outcome.verdict == Verdict::needs_pipeline);
    }

    void make_programs() {
        const auto programs = std::ranges::count_if(m_units, [&](const Unit& unit) { return can_make(unit.outcome); });
        const auto pipelines = std::ranges::count_if(m_pipelines, [&](const auto& one) { return can_make(one); });
        begin(Progress::Phase::making, static_cast<uint64_t>(programs + pipelines));

        Crew crew{m_order.jobs, m_stop};
        const auto make = [&](Unit& unit, std::optional<Bytes> source) {
            return crew.add([this, &unit, source = std::move(source)] {
                unit.outcome = m_programs->advance(unit, Effort::make, source);
                one_done();
            });
        };
        std::map<size_t, std::map<ProgramId, Unit*>> to_read;
        for (Unit& unit : m_units) {
            if (unit.outcome.needs_source) {
                to_read[unit.file].emplace(unit.program, &unit);
            } else if (can_make(unit.outcome)) {
                make(unit, std::nullopt);
            }
        }
        for (auto& [file, wanted] : to_read) {
            if (!read_sources(m_files[file], std::move(wanted), make)) {
                break;
            }
        }
        crew.finish();
    }

    // The workshop has come through these bytes with the same finders, so they are safe to read here.
    bool read_sources(const std::filesystem::path& file, std::map<ProgramId, Unit*> wanted,
                      const std::function<bool(Unit&, Bytes)>& make) {
        std::vector<std::string> members;
        members.reserve(wanted.size());
        for (const auto& [program, unit] : wanted) {
            members.push_back(unit->place.member);
        }
        bool going = true;
        const auto problems = m_scanner.read(file, members, [&](const scan::Place&, const Program& program) {
            if (const auto found = wanted.extract(program.id)) {
                going = make(*found.mapped(), Bytes{program.bytes});
            }
            return going && !wanted.empty();
        });
        if (going && !wanted.empty()) {
            m_summary.problems.push_back(problems.empty() ? format("{}: changed during the run", file.string())
                                                          : problems.front());
            m_means.store.erase(Listings::key_of(file));
        }
        return going;
    }

    void make_pipelines() {
        Crew crew{m_order.jobs, m_stop};
        for (DeclaredPipeline& pipeline : m_pipelines) {
            if (can_make(pipeline)) {
                crew.add([&] {
                    pipeline.outcome = m_builds->pipeline(pipeline.description, Effort::make);
                    one_done();
                });
            }
        }
        crew.finish();
    }

    void count(Outcome& outcome, std::string_view path, const std::string& place, Tally& tally) {
        if (m_builds) {
            m_builds->settle(outcome, path);
        }
        const std::array by_verdict{&tally.ready, &tally.needs_pipeline, &tally.unsupported, &tally.left,
                                    &tally.failed};
        ++*by_verdict[static_cast<size_t>(outcome.verdict)];
        ++tally.all;
        if (outcome.verdict != Verdict::ready && outcome.verdict != Verdict::left) {
            m_summary.remarks.emplace_back(outcome).reason.insert(0, outcome.path == path ? place : "");
        }
    }

    const Order& m_order;
    const Means& m_means;
    const scan::Scanner m_scanner;
    std::atomic<bool> m_stop = false;
    mutable std::mutex m_mutex;
    Progress m_progress;

    std::vector<std::filesystem::path> m_files;
    std::deque<Unit> m_units;
    std::deque<DeclaredPipeline> m_pipelines;
    std::optional<Builds> m_builds;
    std::optional<Programs> m_programs;
    Summary m_summary;
};

} // namespace

unsigned Summary::percent() const {
    const uint64_t ready = programs.ready + pipelines.ready;
    const uint64_t left = programs.left + pipelines.left;
    if (left == 0) {
        return programs.all + pipelines.all == 0 || stopped ? 0 : 100;
    }
    return static_cast<unsigned>(100 * ready / (ready + left));
}

Summary precompile(const Order& order, const Means& means) {
    Run run{order, means};
    std::packaged_task<void()> work{[&] { run.work(); }};
    std::future<void> ended = work.get_future();
    {
        const platform::WorkThread thread{std::ref(work)};
        while (ended.wait_for(progress_period) != std::future_status::ready) {
            // On a full disk, going on would compile a whole game for nothing.
            if ((order.progress && !order.progress(run.progress())) ||
                (!order.look_only && means.store.flush_would_fail())) {
                run.stop();
            }
        }
    }
    ended.get();
    if (!order.look_only) {
        means.store.flush();
    }
    if (order.progress) {
        order.progress(run.progress());
    }
    return run.summary();
}

} // namespace preheat::prepare
