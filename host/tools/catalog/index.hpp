// The signed index of a catalog, as values and as JSON. docs/catalogs.md has the format.
#pragma once
#include "host/tools/files/sha256.hpp"

#include <map>
#include <span>
#include <vector>

namespace preheat::catalog {

inline constexpr const char* index_name = "index.json";
inline constexpr const char* signature_name = "index.json.minisig";
// A new index has this name from before its signature is published until it replaces the old index.
inline constexpr const char* next_index_name = "index.next.json";
inline constexpr const char* files_folder = "preheat-files";

inline constexpr uint64_t max_index_bytes = 16 << 20;
inline constexpr size_t max_entries_of_game = 16;
inline constexpr size_t max_updates_of_entry = 8;

// Times are seconds since 1970.
uint64_t current_time();
// "2027-03-31 18:05 UTC"
std::string date_text(uint64_t time);

struct CatalogFile {
    files::Sha256 sha256;
    uint64_t size = 0;

    bool operator==(const CatalogFile&) const = default;
    // From the catalog's folder.
    [[nodiscard]] std::string path() const;
};

// What an entry has gained after the revision `after`, up to the next update's `after` or the entry's revision.
// update_format.hpp has the file's format.
struct CatalogUpdate {
    uint64_t after = 0;
    CatalogFile list;

    bool operator==(const CatalogUpdate&) const = default;
};

struct CatalogEntry {
    std::string series;                 // Random. Revisions can be compared only within one series.
    uint64_t revision = 0;              // The version of the index in which the entry has last gained something.
    CatalogFile whole;                  // The merged list.
    std::vector<CatalogUpdate> updates; // The oldest first.

    bool operator==(const CatalogEntry&) const = default;
    // Returns the lists to import, in order, into a cache that has an earlier revision of this series, or none.
    [[nodiscard]] std::vector<CatalogFile> lists_after(std::optional<uint64_t> imported_revision) const;
};

// Recordings from different engines, or from different major versions of one, are of no use to each other.
struct EngineVersion {
    std::string name; // Empty if the game gives none, or if a list has no device configuration.
    uint32_t major = 0;

    auto operator<=>(const EngineVersion&) const = default;
    // "DXVK 3"
    [[nodiscard]] std::string text() const;
};

struct CatalogGame {
    CatalogFile history; // Only the publisher reads it.
    std::map<EngineVersion, CatalogEntry> entries;

    bool operator==(const CatalogGame&) const = default;
};

// It stays for readers of an earlier index.
struct RetiredFile {
    CatalogFile file;
    uint64_t until = 0;

    bool operator==(const RetiredFile&) const = default;
};

struct CatalogIndex {
    uint64_t version = 0;
    uint64_t expires = 0;
    std::map<std::string, CatalogGame> games;
    std::vector<RetiredFile> retired;

    bool operator==(const CatalogIndex&) const = default;
    // Returns the files of all games by their hashes, without the retired ones.
    [[nodiscard]] std::map<files::Sha256, CatalogFile> current_files() const;
};

Bytes index_text(const CatalogIndex& index);
// Throws an Error that starts with `source`.
CatalogIndex parse_index(ByteView text, const std::string& source);

} // namespace preheat::catalog
