#pragma once
#include "host/precompile/usage/list_format.hpp"

#include <map>
#include <unordered_map>

namespace preheat::precompile {

// Merges lists one at a time. It keeps each distinct entry once, so its memory does not grow with the number of lists.
// The result does not depend on their order. [one thread]
class ListMerger {
public:
    // An entry stays if a list of these last months has it, counted back from the newest list. An older one ages
    // out only if its game version is known to be none of those in the newest month's lists.
    static constexpr uint32_t recent_months = 6;

    // Reads a list as read_list() does, but checks only the entries that are new. Give the result to add().
    [[nodiscard]] List read(const std::filesystem::path& file) const;
    // `list` may be the result of an earlier merge, whose counts then go on.
    void add(List list);

    struct Merged {
        List list;
        uint64_t aged_out = 0; // Programs and pipelines.
    };
    // Ranks programs and pipelines by how many lists have had them, and then by their mean first use. It keeps the
    // modules that those pipelines need, and the most common configurations of each application and GPU vendor.
    [[nodiscard]] Merged finish() &&;

private:
    struct Merging {
        ListEntry entry; // Its usage names no configurations yet.
        double sum_of_first_uses = 0;
        double weight = 0;
        uint64_t last_list = 0;
        size_t number = 0; // Entries are numbered as they first come.
    };

    [[nodiscard]] const Merging* find(EntryKind kind, const Hash& hash) const;
    void note_newest(const ListOrigin& origin);
    [[nodiscard]] bool is_recent(const ListOrigin& origin) const;
    [[nodiscard]] std::vector<Merging*> recent_entries_by_rank(uint64_t& aged_out);

    std::map<EntryKind, std::unordered_map<Hash, Merging>> m_entries;
    size_t m_entry_count = 0;
    // For each configuration, which entries it has created, by their numbers. A bit set in each entry would grow with
    // every list, which fragments the heap.
    std::unordered_map<Hash, std::vector<bool>> m_created;
    uint32_t m_newest_month = 0;
    std::set<Hash> m_newest_versions; // The game versions of that month, as far as they are known.
    uint64_t m_lists = 0;
};

} // namespace preheat::precompile
