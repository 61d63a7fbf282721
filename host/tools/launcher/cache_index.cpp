#include "host/tools/launcher/cache_index.hpp"

#include "host/core/base/error.hpp"
#include "host/core/base/packing.hpp"
#include "host/core/platform/file_changes.hpp"
#include "host/core/platform/files.hpp"
#include "host/core/platform/machine.hpp"
#include "host/core/store/envelope.hpp"
#include "host/runtime/launches.hpp"
#include "host/runtime/open_cache.hpp"

#include <algorithm>

namespace preheat::launcher {
namespace {

using namespace std::chrono_literals;
using std::filesystem::path;
using State = TaskResult::State;

// Fewer caches are opened about as quickly as a file is written.
constexpr size_t fewest_indexed_games = 8;
constexpr uint64_t max_index_bytes = 64 << 20;
constexpr unsigned max_threads = 4;

struct Entry {
    Hash times;
    Bytes answer;
};
using Index = std::map<std::string, Entry>;

struct Reading {
    std::string folder; // A game's own section may put its cache elsewhere.
    Bytes answer;
};

Hash hash_of_times(const CacheTimes::mapped_type& times) {
    Hash hash;
    for (const std::filesystem::file_time_type& time : times) {
        hash = hash_of(hash, time.time_since_epoch().count());
    }
    return hash;
}

Index read_index(const path& file, const Hash& key) try {
    const Bytes envelope = platform::read_file(file, max_index_bytes);
    return store::inspect(key, envelope) == store::Condition::whole ? unpack<Index>(store::unseal(envelope)) : Index{};
} catch (const Error&) {
    return {};
}

void write_index(const path& file, const Hash& key, Index index) try {
    std::erase_if(index, [&](const auto& entry) {
        std::error_code ignored;
        return !exists(file.parent_path() / entry.first, ignored);
    });
    using platform::FileReplacement;
    FileReplacement{file, FileReplacement::Kind::scratch}.commit(store::seal(key, pack(index)));
} catch (const Error&) {
    return; // The caches are opened again next time.
}

Bytes read_cache(const CacheQuestion& question, const config::Flags& flags) {
    runtime::SetupOptions options = without_translators(flags);
    options.unwanted_kinds.insert(options.unwanted_kinds.end(), {PREHEAT_KIND_SCHEDULER, PREHEAT_KIND_DRAW_POLICY});
    const runtime::Setup setup{options};
    // Opening it would create the cache of that other name.
    if (setup.config().game() != flags.game) {
        refuse("its folder would have to be named \"{}\"", setup.config().game());
    }
    store::Store store{runtime::open_local_cache(setup), setup.log()};
    return pack(Reading{setup.cache_folder().string(), question.answer(store, setup)});
}

Bytes keys_of_launches(store::Store& store, const runtime::Setup& /*setup*/) {
    return pack(store.keys(store::tables::launches));
}

} // namespace

std::map<std::string, TaskResult> ask_caches(const CacheQuestion& question, const CacheTimes& games,
                                             const config::Flags& flags, const runtime::Setup& setup) {
    const path root = setup.cache_folder().parent_path();
    const path file = root / format(".index-{}", question.name);
    const Hash key = hash_of(std::string_view{question.name}, std::string_view{PREHEAT_VERSION});
    const bool uses_index = games.size() >= fewest_indexed_games;
    Index index = uses_index ? read_index(file, key) : Index{};

    std::map<std::string, TaskResult> results;
    std::vector<std::string> changed;
    std::vector<Task> tasks;
    for (const auto& [name, times] : games) {
        if (const auto entry = index.find(name); entry != index.end() && entry->second.times == hash_of_times(times)) {
            results[name] = {State::done, entry->second.answer};
        } else {
            changed.push_back(name);
            tasks.emplace_back(std::bind_front(read_cache, question, flags_for_game(flags, name)));
        }
    }
    if (tasks.empty()) {
        return results;
    }

    const TaskLimits limits{.at_once = std::min(platform::usable_cores(), max_threads),
                            .slow_after = 50ms,
                            .left_after = question.time_limit};
    std::vector<TaskResult> read = run_timed(std::move(tasks), limits);
    bool has_new_answer = false;
    for (size_t task = 0; task != changed.size(); ++task) {
        const std::string& name = changed[task];
        TaskResult& result = results[name] = std::move(read[task]);
        if (result.state == State::done) {
            auto [folder, answer] = unpack<Reading>(result.value);
            if (folder == (root / name).string()) {
                index[name] = {hash_of_times(games.at(name)), answer};
                has_new_answer = true;
            }
            result.value = std::move(answer);
        }
    }
    if (uses_index && has_new_answer) {
        write_index(file, key, std::move(index));
    }
    return results;
}

std::set<std::string> games_with_launch(const std::string& launch, const CacheTimes& games, const config::Flags& flags,
                                        const runtime::Setup& setup) {
    const Hash key = runtime::started_by_key(launch).hash;
    std::set<std::string> started;
    for (const auto& [name, result] : ask_caches({"launches", keys_of_launches, 3s}, games, flags, setup)) {
        if (result.state == State::done && std::ranges::count(unpack<std::vector<Hash>>(result.value), key) != 0) {
            started.insert(name);
        }
    }
    return started;
}

} // namespace preheat::launcher
