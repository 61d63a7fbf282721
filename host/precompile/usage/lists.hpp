// Exports what a game's cache knows as a list, and imports lists into it. list_format.hpp has the format.
#pragma once
#include "host/precompile/usage/history.hpp"
#include "host/precompile/usage/list_format.hpp"
#include "host/vulkan/device/device_configuration.hpp"

namespace preheat::precompile {

// What only the runtime knows of the plays on this machine.
struct OwnPlays {
    Hash game_version;
    // By their names in the table `origins`. The one under zero has created the pipelines that have no origin.
    std::map<Hash, vulkan::DeviceConfiguration> configurations;
};

enum class Code { left_out, included };

// Returns all that was seen in play or imported. Within one month, equal caches give equal lists. Once the game has
// been played here, the list counts as one player's: 1 for what play has used, and 0 for the rest.
List export_list(History& history, store::Store& store, const OwnPlays& plays, Code code);

// A game that embeds Preheat never compiles a stranger's pipeline ahead. That is left to the command's workers.
enum class ListAuthor {
    game,     // The game ships the list, so none of its pipelines is a stranger's.
    trusted,  // What is new is not a stranger's, and what was a stranger's stays so.
    stranger, // What is new is a stranger's, and so is a trusted list's pipeline that gets its code from this one.
};

struct ListCounts {
    uint64_t pipelines = 0;
    uint64_t programs = 0;
    uint64_t added = 0; // How many of both were not known before.
    uint64_t modules = 0;
    uint64_t configurations = 0;
    uint64_t aged_out = 0;
};

// `list` comes from decode_list() or a ListMerger. It only adds to the cache, and replaces nothing that play has
// recorded. Importing it again changes nothing. Of a list that is split in parts, import the earlier parts first.
ListCounts import_list(const List& list, ListAuthor author, History& history, store::Store& store);

// Merges lists, or folders of them, and imports the result. All are checked before anything is stored, and an Error
// names the one that is wrong. If they have code, they count as a stranger's.
ListCounts import_lists(std::span<const std::filesystem::path> paths, History& history, store::Store& store);

enum class ShippedBy { game, set };
// Imports a list or a folder that shaders.lists names, but leaves out each list whose content an earlier call has
// imported. A set's list counts as a stranger's if it has code.
void import_list_once(const std::filesystem::path& file, ShippedBy shipper, History& history, store::Store& store);

// Call it when an import has changed the history, so that other processes and threads can follow.
void note_import(store::Store& store);
// Returns a value that changes with each such import.
Hash last_import(store::Store& store);
// A History reads the store only once. This adds what has been imported since then through another one.
void read_imported(History& history, store::Store& store);

// What the table `list_counts` keeps of an imported entry's usage. This is a stored value.
struct ListedCount {
    uint32_t lists = 0;
    ListOrigin newest;
    bool is_strangers = false; // See ListAuthor.
    bool is_games = false;     // A list that the game ships has had it.

    bool operator==(const ListedCount&) const = default;
};

std::optional<ListedCount> listed_count(store::Store& store, const Hash& entry);

// For a pipeline from an archive. Call it before the description is stored. It does nothing if the cache has that.
void mark_as_strangers(store::Store& store, const Hash& description);
// Returns whether the pipeline has come from a stranger, and neither play nor a list of the game has had it.
bool is_strangers_pipeline(store::Store& store, const Hash& description);

} // namespace preheat::precompile
