// The one table of what differs between the kinds of a list's entries.
#pragma once
#include "host/precompile/usage/listed_inputs.hpp"
#include "host/precompile/usage/lists.hpp"
#include "host/precompile/usage/selection.hpp"

namespace preheat::precompile {

// One call of export_list().
struct ListExport {
    store::Store& store;
    const OwnPlays& plays;
    Code code;
    ListOrigin today;
    std::vector<std::pair<Hash, HistoryEntry>> history; // In the order of first use.
    Origins origins;
    ListedInputs inputs;
    std::unordered_set<Hash> named_by_inputs; // The pipelines that `list` has as their drafts.
    bool was_played = false;
    std::vector<ListEntry> configurations;
    std::map<Hash, Hash> creators; // The one that a usage names, for each name that the table `origins` has.
    List list;                     // It has the entries of the earlier rows.

    // Returns the count and the origin of an entry, from play here or from the lists that have brought it.
    [[nodiscard]] EntryUsage usage_of(const Hash& hash, bool was_seen_in_play) const;
    // Returns all the usage of the pipeline at this place in `history`.
    [[nodiscard]] EntryUsage usage_of_pipeline(uint32_t place) const;
};

// One call of import_list().
struct ListImport {
    History& history;
    store::Store& store;
    ListAuthor author;
    ListCounts counts;
    std::unordered_set<Hash> new_modules;
    std::map<Hash, std::optional<Hash>> applications; // Of the configurations that have been looked up.
    bool has_new_inputs = false;
    std::unordered_map<Hash, uint32_t> answer_sets; // How many the list has given for each program.
    std::optional<ListedInputs> inputs;             // Use own_inputs().

    // Returns the inputs that the cache had before this import.
    const ListedInputs& own_inputs() { return inputs ? *inputs : inputs.emplace(listed_inputs(store)); }
    // Stores the entry's count and origin, for usage_of(). Call it before the entry itself is stored.
    void keep_count(const ListEntry& entry, bool is_known, bool gets_its_code = false) const;
    // Adds a program or a pipeline to the history.
    void add_to_history(const ListEntry& entry, bool is_pipeline);
};

// Throws an Error unless the entry's hash is that of `content`.
void require_hash(const ListEntry& entry, ByteView content);

struct EntryKindRules {
    EntryKind kind;
    const char* word;
    bool is_ranked; // Whether EntryUsage::first_use is a rank, which merging assigns anew.
    // Throws an Error unless the bytes are what the hash says, and are safe to store.
    void (*check)(const ListEntry& entry);
    // Adds all entries of this kind to `to.list`.
    void (*export_all)(ListExport& to);
    // Must replace nothing that the cache has, because an attacker can make two things have one hash.
    void (*import_one)(const ListEntry& entry, ListImport& to);
};

// An entry may need those of the later rows. So exporting goes from the first row to the last, and importing from the
// last to the first.
std::span<const EntryKindRules> entry_kinds();
// Returns null for a kind that this build does not know.
const EntryKindRules* find_entry_kind(EntryKind kind);

// Stores which applications have created the pipeline of `entry`.
void note_origins(const ListEntry& entry, ListImport& to);

} // namespace preheat::precompile
