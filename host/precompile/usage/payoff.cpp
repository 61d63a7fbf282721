#include "host/precompile/usage/payoff.hpp"

#include "host/core/base/packing.hpp"
#include "host/precompile/predict/predictions.hpp"

#include <algorithm>

namespace preheat::precompile {
namespace {

namespace tables = store::tables;

// A launcher or a splash screen has a few shaders that are not among the game's own.
constexpr uint64_t min_modules_played = 4;
constexpr uint64_t min_percent_in_files = 5;
constexpr size_t latest_pipelines_read = 500;

// Guesses from a menu miss, and those from the first level may hit. So they are judged only after several plays.
constexpr uint64_t min_guesses = 100;
constexpr uint64_t min_later_plays = 3;
constexpr uint64_t min_later_pipelines = 20;
constexpr uint64_t min_percent_used = 1;
constexpr uint64_t min_percent_of_later_pipelines = 5;

// Where the counts start. This is a stored value.
struct Baseline {
    Hash executable; // These two are the game's version, or zero while they are not known.
    Hash shipped;
    Hash device_key;        // The driver for which the guesses are counted.
    uint32_t first_use = 0; // Pipelines with a lower HistoryEntry::first_use are from an earlier version.
    uint64_t guesses = 0;
    uint64_t guesses_used = 0;
    // The same place in the history, and the play, at which there first were `min_guesses` more.
    std::optional<uint32_t> first_use_after_guesses;
    uint64_t play_of_guesses = 0;
};

store::Key baseline_key() {
    return {tables::prepared, hash_bytes("payoff baseline")};
}

store::Key shipped_key() {
    return {tables::prepared, hash_bytes("shipped modules")};
}

template <class Value> Value stored_or_default(store::Store& store, const store::Key& key) {
    const auto stored = store.get(key);
    return stored ? unpack<Value>(*stored) : Value{};
}

void put_if_changed(store::Store& store, const store::Key& key, Bytes value) {
    if (store.get(key) != value) {
        store.put(key, std::move(value));
    }
}

// It leaves out the inode and the device, which are new at each start of a game that mounts its own image.
std::optional<Hash> version_of(const std::filesystem::path& executable) {
    std::error_code missing;
    const uintmax_t size = file_size(executable, missing);
    const auto time = missing ? std::filesystem::file_time_type{} : last_write_time(executable, missing);
    return missing ? std::nullopt : std::optional{hash_of(size, time.time_since_epoch().count())};
}

struct Plays {
    std::vector<std::pair<uint32_t, Hash>> pipelines; // Each has its first use, and the latest comes first.
    uint32_t next_first_use = 0;

    [[nodiscard]] size_t count_since(uint32_t first_use) const {
        return static_cast<size_t>(
            std::ranges::count_if(pipelines, [&](const auto& one) { return one.first >= first_use; }));
    }
};

Plays read_plays(const store::Store& store) {
    Plays plays;
    store.for_each(tables::history, [&](const Hash& subject, ByteView stored) {
        const auto entry = unpack<HistoryEntry>(stored);
        plays.next_first_use = std::max(plays.next_first_use, entry.first_use + 1);
        if (entry.is_pipeline && entry.seen_in_play) {
            plays.pipelines.emplace_back(entry.first_use, subject);
        }
    });
    std::ranges::sort(plays.pipelines, std::greater{});
    return plays;
}

uint64_t growth(uint64_t before, uint64_t now) {
    return now - std::min(before, now); // Pruning may have lowered the count.
}

} // namespace

bool Payoff::files_pay() const {
    return modules_in_files != 0 && 100 * modules_in_files >= min_percent_in_files * modules_played;
}

bool Payoff::files_do_not_pay() const {
    return modules_played >= min_modules_played && !files_pay();
}

bool Payoff::guesses_do_not_pay() const {
    return later_plays >= min_later_plays && later_pipelines >= min_later_pipelines &&
           100 * guesses_used < std::min(min_percent_used * guesses, min_percent_of_later_pipelines * later_pipelines);
}

std::vector<std::string> Payoff::reasons() const {
    std::vector<std::string> reasons;
    if (files_do_not_pay()) {
        reasons.push_back(
            format("The SPIR-V in the game's files is not compiled: it has {} of the {} modules that play "
                   "has used, so the game makes or changes its modules as it runs.",
                   modules_in_files, modules_played));
    }
    if (guesses_do_not_pay()) {
        reasons.push_back(format("No more guesses are compiled: play has used {} of {}, while it created {} new "
                                 "pipelines.",
                                 guesses_used, guesses, later_pipelines));
    }
    return reasons;
}

void note_shipped_modules(store::Store& store, const std::set<Hash>& modules) {
    put_if_changed(store, shipped_key(), pack(modules));
}

Payoff measure_payoff(store::Store& store, const PlayedGame& game, const std::optional<Hash>& device_key) {
    auto baseline = stored_or_default<Baseline>(store, baseline_key());
    const auto shipped = stored_or_default<std::set<Hash>>(store, shipped_key());
    const PredictionCounts counts = count_predictions(store);
    const auto differs = [](Hash& known, const std::optional<Hash>& now) {
        const Hash before = std::exchange(known, now.value_or(known));
        return before != Hash{} && before != known;
    };
    const bool has_new_executable = differs(baseline.executable, version_of(game.executable));
    const bool has_new_files =
        differs(baseline.shipped, shipped.empty() ? std::nullopt : std::optional{hash_of(shipped)});
    const bool was_updated = has_new_executable || has_new_files;
    const Plays plays = was_updated || !shipped.empty() || counts.built != 0 ? read_plays(store) : Plays{};
    // A new driver makes the guesses worthless, but does not change which modules the game uses.
    if (differs(baseline.device_key, device_key) || was_updated) {
        baseline.first_use = was_updated ? plays.next_first_use : baseline.first_use;
        baseline.guesses = counts.built;
        baseline.guesses_used = counts.used;
        baseline.first_use_after_guesses.reset();
    }

    Payoff payoff{.guesses = growth(baseline.guesses, counts.built),
                  .guesses_used = growth(baseline.guesses_used, counts.used)};
    if (baseline.first_use_after_guesses) {
        payoff.later_pipelines = plays.count_since(*baseline.first_use_after_guesses);
        payoff.later_plays = growth(baseline.play_of_guesses, game.plays);
    } else if (payoff.guesses >= min_guesses) {
        baseline.first_use_after_guesses = plays.next_first_use;
        baseline.play_of_guesses = game.plays;
    }
    put_if_changed(store, baseline_key(), pack(baseline));

    std::set<Hash> played;
    const size_t latest = shipped.empty() ? 0 : std::min(plays.count_since(baseline.first_use), latest_pipelines_read);
    for (const auto& [first_use, name] : std::span{plays.pipelines}.first(latest)) {
        const auto modules = vulkan::modules_if_readable(store.get({tables::pipelines, name}).value_or(Bytes{}));
        played.insert(modules.begin(), modules.end());
    }
    payoff.modules_played = played.size();
    payoff.modules_in_files =
        static_cast<uint64_t>(std::ranges::count_if(played, [&](const Hash& one) { return shipped.contains(one); }));
    return payoff;
}

} // namespace preheat::precompile
