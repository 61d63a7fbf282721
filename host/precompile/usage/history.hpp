#pragma once
#include "host/core/store/store.hpp"

#include <preheat/scheduler.h>

#include <set>
#include <unordered_map>

namespace preheat::precompile {

inline constexpr size_t max_area_name_bytes = 256;
// What is used in more areas than this was built long ago.
inline constexpr size_t max_areas_of_one_subject = 256;

// What the history knows of one subject: a pipeline, by its description's hash, or a program.
struct HistoryEntry {
    bool is_pipeline = false;
    bool listed = false;
    bool seen_in_play = false;
    uint32_t first_use = UINT32_MAX;
    std::set<std::string> areas;

    bool operator==(const HistoryEntry&) const = default;
};

// Adds what `more` knows.
void unite(HistoryEntry& uses, const HistoryEntry& more);

// Where the player is. An empty name is no area.
struct PlayerLocation {
    std::string area;
    std::set<std::string> neighbours;

    bool operator==(const PlayerLocation&) const = default;
};

struct Work {
    preheat_work_kind kind = 0;
    preheat_stage_kind stage = PREHEAT_STAGE_UNKNOWN;
    uint32_t variant = 0;
    Hash subject;
};

// What play has used, here or on the machines of a shipped list. It is read from the store when it is first needed.
// [any thread]
class History {
public:
    explicit History(store::Store& store); // `store` outlives this object.

    // Describes the work to a scheduler plugin.
    [[nodiscard]] preheat_work_item item_of(const Work& work, const PlayerLocation& player);
    [[nodiscard]] bool was_seen_in_play(const Hash& subject) {
        return item_of({.subject = subject}, {}).seen_in_play != 0;
    }
    [[nodiscard]] std::vector<Hash> subjects();
    // Returns the entries in the order of first use.
    [[nodiscard]] std::vector<std::pair<Hash, HistoryEntry>> all();
    // Returns the pipelines of the player's area, then those of its neighbours.
    [[nodiscard]] std::vector<Hash> pipelines_near(const PlayerLocation& player);
    // Counts the changes that this object has made.
    [[nodiscard]] uint64_t changes() const { return m_changes; }

    void record(const Hash& subject, bool is_pipeline, const std::string& area);
    // Adds what `more` knows to the subject's entry. Returns true if the subject is new.
    bool merge(const Hash& subject, const HistoryEntry& more);
    // Adds what is known of one subject to the entry of another.
    void copy(const Hash& from, const Hash& to);
    // Erases the entries of these pipelines, together with their descriptions and list counts.
    void erase_pipelines(std::span<const Hash> pipelines);

private:
    std::unique_lock<std::mutex> loaded();

    store::Store& m_store;
    std::atomic<uint64_t> m_changes = 0;
    std::mutex m_mutex;
    bool m_loaded = false;
    std::unordered_map<Hash, HistoryEntry> m_uses;
    uint32_t m_next_use = 0;
};

} // namespace preheat::precompile
