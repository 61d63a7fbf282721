// A list of what play has used, as values and as a file. It never holds a path or an environment variable, and holds
// shader code only in entries of the kind `module`. [any thread]
//
//   13 bytes   "preheat list\n"
//   the rest   an envelope (store/envelope.hpp) under a key of zeros, whose version is the list's format
//
// The value of format 2, in the terms of base/packing.hpp:
//
//   strings    the names of areas
//   hashes     the game versions and device configurations that usages name
//   number     how many entries there are
//   contents   for each entry: its kind, its hash unless that is the hash of its bytes (an optional), and its bytes
//   usages     for each entry: a PackedUsage of list_format.cpp
//
// A reader passes over the entries of a kind that it does not know, so a new kind needs no new format. The value of
// format 1 is a vector of list_format.cpp's EntryOfFormat1.
#pragma once
#include "host/core/base/hash.hpp"

#include <filesystem>
#include <set>
#include <unordered_set>
#include <vector>

namespace preheat::precompile {

inline constexpr uint64_t max_list_bytes = 128 << 20; // Unpacked, a list may take store::max_value_bytes.
inline constexpr size_t max_list_entries = 2'000'000;
inline constexpr size_t max_list_configurations = 64;
// How often all usages together may name an area or a configuration.
inline constexpr size_t max_list_references = 8'000'000;

// These numbers are stored. list_kinds.cpp has a row for each.
enum class EntryKind : uint32_t {
    pipeline = 0,        // Its description.
    program = 1,         // No bytes. The hash is ProgramId::hash().
    configuration = 2,   // A packed vulkan::DeviceConfiguration, as for_list() leaves it.
    module = 3,          // SPIR-V, as spirv_codec::encode_alone() stores it. The hash is that of the SPIR-V.
    stage_inputs = 4,    // A packed StageInputs of inputs.hpp, with no path and only short answers.
    pipeline_inputs = 5, // The draft of a PipelineInputs. A list has it in place of that pipeline's description.
};

// When a list was exported, and from which version of the game.
struct ListOrigin {
    uint32_t month = 0; // Counted from January 1970, in UTC.
    Hash game_version;  // The hash of the game's executable, or zero if that is not known.

    auto operator<=>(const ListOrigin&) const = default;
};

uint32_t this_month();

// What merging changes. A module has none: it stays as long as a pipeline needs it.
struct EntryUsage {
    uint32_t lists = 0;     // How many players' lists have had the entry.
    uint32_t first_use = 0; // Its rank among the programs and pipelines. The lowest is compiled first.
    ListOrigin newest;      // Of the newest list that has had it.
    std::set<std::string> areas;
    std::vector<Hash> configurations; // Those that created it, in order. They need not be in the same list.

    bool operator==(const EntryUsage&) const = default;
};

// The kind and the hash name the bytes, which never change.
struct ListEntry {
    EntryKind kind = EntryKind::pipeline;
    Hash hash;
    Bytes bytes;
    EntryUsage usage;

    bool operator==(const ListEntry&) const = default;
};

// Within each kind, the entries are in the order of their rank.
struct List {
    std::vector<ListEntry> entries;

    bool operator==(const List&) const = default;

    [[nodiscard]] uint64_t count(EntryKind kind) const;
    [[nodiscard]] uint64_t pipelines() const { return count(EntryKind::pipeline) + count(EntryKind::pipeline_inputs); }
    [[nodiscard]] bool has_code() const { return count(EntryKind::module) != 0; }
    [[nodiscard]] ListOrigin newest() const;
};

// Returns the entries whose hashes are not `known`, with their usage as it is.
List without(List list, const std::unordered_set<Hash>& known);

// Returns the modules that the list's pipelines name, in the order of the pipelines, whether or not it has their code.
std::vector<Hash> modules_needed_by(const List& list);

enum class Compression { thorough, quick };
// Equal lists give equal bytes. Throws an Error for a list that is past a limit.
Bytes encode_list(const List& list, Compression compression = Compression::thorough);

// Says that an earlier call has checked these very bytes, which saves most of the time that reading takes.
using WasChecked = std::function<bool(const ListEntry& entry)>;
// Both check every entry, and throw an Error that says what is wrong. read_list() names the file too.
List decode_list(ByteView bytes, const WasChecked& was_checked = {});
List read_list(const std::filesystem::path& file, const WasChecked& was_checked = {});

// A folder stands for its files that are named *.list, and must have one.
std::vector<std::filesystem::path> list_files_in(const std::filesystem::path& path);

} // namespace preheat::precompile
