#include "host/precompile/found_modules.hpp"

#include "host/core/base/packing.hpp"
#include "host/core/config/words.hpp"
#include "host/precompile/listing_cache.hpp"
#include "host/precompile/predict/pipeline_hints.hpp"
#include "host/precompile/predict/predictions.hpp"
#include "host/precompile/work_list.hpp"
#include "host/shaders/scan/walk.hpp"
#include "host/shaders/spirv_codec/module_codec.hpp"

#include <algorithm>
#include <condition_variable>

namespace preheat::precompile {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using std::filesystem::path;

constexpr size_t max_entries_walked = 100'000;
constexpr size_t max_files_read = 20'000;
constexpr uint64_t max_bytes_read = uint64_t{2} << 30;
constexpr uint64_t max_bytes_stored = 256 << 20;
// Listing and storing each have this long. The next play goes on where this one has stopped.
constexpr auto step_time_limit = 60s;
constexpr auto longest_pause = 30s;

store::Key search_key() {
    return {store::tables::prepared, hash_bytes("found files")};
}

} // namespace

// This is a stored value.
struct FoundModules::Search {
    struct Stored {
        Hash modules; // Names the set of all modules in the files. The other fields count for that set.
        uint64_t count = 0;
        uint64_t bytes = 0;
        bool is_done = false;
    };

    std::string folder;
    // The files that have been listed, by a hash of the path and the version. A position would not do, because logs and
    // saved games change the order.
    std::map<Hash, Modules> listed;
    Stored stored;
};

FoundModules::FoundModules(Context context, FindFolder find_folder)
    : m_context(std::move(context)), m_thread([this, find_folder = std::move(find_folder)] {
          try {
              if (std::optional<path> folder = find_folder()) {
                  m_folder = std::move(*folder);
                  work();
              } else {
                  m_context.log.info("no folder is plainly the game's own, so its files are not searched");
              }
          } catch (const std::exception& error) {
              if (!m_stop.stop_requested()) {
                  m_context.log.info("the search of the game's files has ended: {}", error.what());
              }
          }
      }) {}

FoundModules::~FoundModules() {
    m_stop.request_stop();
}

void FoundModules::work() {
    const auto stored = m_context.store.get(search_key());
    Search search = stored ? unpack<Search>(*stored) : Search{};
    search.folder = m_folder.string();
    try {
        go_on_with(search);
    } catch (...) {
        m_context.store.put(search_key(), pack(search)); // The end of play stops the executor.
        throw;
    }
    if (Bytes value = pack(search); stored != value) {
        m_context.store.put(search_key(), std::move(value));
    }
}

void FoundModules::go_on_with(Search& search) const {
    std::vector<scan::PipelineHint> hints;
    std::optional<Listings> listings;
    // The files that have been listed are not read again, so their hints are stored however the listing ends.
    try {
        listings = list(files_to_search(m_folder, m_stop.get_token()), search, hints);
    } catch (...) {
        store_pipeline_hints(m_context.store, hints, nullptr);
        throw;
    }
    if (!listings) {
        return store_pipeline_hints(m_context.store, hints, nullptr);
    }
    std::set<Hash> shipped;
    for (auto& [file, modules] : *listings) {
        std::erase_if(modules, [&](const auto& one) { return !shipped.insert(one.first.content).second; });
    }
    note_shipped_modules(m_context.store, shipped);
    store_pipeline_hints(m_context.store, hints, &shipped);
    if (const Hash modules = hash_of(shipped); search.stored.modules != modules) {
        search.stored = {.modules = modules, .is_done = shipped.empty()};
    }
    if (search.stored.is_done) {
        m_context.log.info("{}: has no further SPIR-V modules to store", m_folder.string());
        return;
    }
    m_context.store.put(search_key(), pack(search)); // The wait may last as long as the play.
    if (wait_until_files_pay()) {
        store_candidates(std::move(*listings), search);
    }
}

// Where the limits leave files out, those whose path hints at shaders go first, and then the smallest.
std::vector<path> files_to_search(const path& folder, const std::stop_token& stop) {
    size_t entries = 0;
    const auto goes_on = [&] { return ++entries <= max_entries_walked && !stop.stop_requested(); };
    std::vector<std::tuple<bool, uint64_t, path>> ranked;
    for (path& file : scan::walk({&folder, 1}, goes_on).files) {
        const std::string name = config::lower(file.lexically_relative(folder).string());
        const bool has_no_hint = name.find("shader") == std::string::npos && name.find("spv") == std::string::npos;
        std::error_code gone;
        if (const uint64_t size = file_size(file, gone); !gone) {
            ranked.emplace_back(has_no_hint, size, std::move(file));
        }
    }
    if (stop.stop_requested()) {
        throw FatalError{"stopped"};
    }
    std::ranges::sort(ranked);
    std::vector<path> files;
    uint64_t bytes = 0;
    for (auto& [has_no_hint, size, file] : ranked) {
        if (files.size() < max_files_read && bytes + size <= max_bytes_read) {
            bytes += size;
            files.push_back(std::move(file));
        }
    }
    return files;
}

std::optional<FoundModules::Listings> FoundModules::list(std::span<const path> files, Search& search,
                                                         std::vector<scan::PipelineHint>& hints) const {
    const Hash scanner = scan::Scanner{m_context.translators}.identity();
    std::map<Hash, Modules> still_valid;
    std::vector<std::pair<Hash, const path*>> left;
    Listings listings;
    for (const path& file : files) {
        const Hash name = hash_of(file.string(), version_of({&file, 1}), scanner);
        if (const auto known = search.listed.find(name); known != search.listed.end()) {
            listings[file] = still_valid[name] = known->second;
        } else {
            left.emplace_back(name, &file);
        }
    }
    search.listed = std::move(still_valid);
    if (!left.empty()) {
        m_context.log.info("{}: looking for the game's shaders in {} files", m_folder.string(), left.size());
    }
    ListingCache cache{m_context.executor, m_context.store, scanner, false};
    const Clock::time_point deadline = Clock::now() + step_time_limit;
    for (const auto& [name, file] : left) {
        if (Clock::now() >= deadline || m_stop.stop_requested()) {
            return std::nullopt;
        }
        Modules& modules = listings[*file];
        scan::Listing listing = cache.of(*file);
        std::ranges::move(listing.pipelines, std::back_inserter(hints));
        for (scan::Find& find : listing.finds) {
            if (is_spirv(find.program)) {
                modules.emplace(std::move(find.program), std::move(find.place.member));
            }
        }
        search.listed[name] = modules;
    }
    return listings;
}

bool FoundModules::wait_until_files_pay() const {
    std::mutex mutex;
    std::unique_lock lock{mutex};
    std::condition_variable_any never_notified;
    for (auto pause = 1s; !m_stop.stop_requested(); pause = std::min(2 * pause, longest_pause)) {
        if (measure_payoff(m_context.store, m_context.played.value_or(PlayedGame{})).files_pay()) {
            return true;
        }
        never_notified.wait_for(lock, m_stop.get_token(), pause, [] { return false; });
    }
    return false;
}

// The executor has survived these bytes with the same translators, so they are safe to read in this process.
void FoundModules::store_candidates(Listings listings, Search& search) const {
    const scan::Scanner scanner{m_context.translators, {}, m_stop.get_token()};
    const Clock::time_point deadline = Clock::now() + step_time_limit;
    const auto has_time = [&] { return Clock::now() < deadline && !m_stop.stop_requested(); };
    Search::Stored& total = search.stored;
    const uint64_t earlier = total.count;
    const auto has_room = [&] {
        return total.bytes < max_bytes_stored && total.count < m_context.coverage.max_predictions;
    };
    for (auto& listing : listings) {
        Modules& modules = listing.second;
        std::vector<std::string> members(modules.size());
        std::ranges::transform(modules, members.begin(), &Modules::value_type::second);
        if (!modules.empty() && has_time() && has_room()) {
            scanner.read(listing.first, members, [&](const scan::Place&, const Program& program) {
                const uint64_t stored = modules.erase(program.id) != 0 ? store_candidate(program) : 0;
                total.bytes += stored;
                total.count += stored != 0 ? 1 : 0;
                return !modules.empty() && has_time() && has_room();
            });
        }
    }
    m_context.log.info("{}: has {} SPIR-V modules that are new to the cache", m_folder.string(), total.count - earlier);
    total.is_done = has_time();
}

uint64_t FoundModules::store_candidate(const Program& program) const {
    const store::Key key{store::tables::modules, program.id.content};
    if (m_context.store.holds(key)) {
        return 0;
    }
    try {
        // This validates the module, which no driver does.
        std::ignore = m_context.executor.translate(program, [](const Question& question) { return question.fallback; });
    } catch (const Error& error) {
        m_context.log.debug("the module {} is left out: {}", key.hash.hex(), error.what());
        return 0;
    }
    // Stages::put() would offer it to the shared cache.
    m_context.store.put_if_absent(key, spirv_codec::encode_alone(program.bytes));
    note_candidate_module(m_context.store, key.hash, CandidateModule::found);
    return program.bytes.size();
}

std::optional<std::string> found_folder(store::Store& store) {
    const auto stored = has_named_files(store) ? std::nullopt : store.get(search_key());
    return stored ? std::optional{unpack<FoundModules::Search>(*stored).folder} : std::nullopt;
}

bool has_named_files(const store::Store& store) {
    return !store.keys(store::tables::roots).empty();
}

} // namespace preheat::precompile
