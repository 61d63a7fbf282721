// What a folder holds, by content. Stamps, deployments and bundles are all verified against one of these.
#pragma once
#include "host/tools/files/sha256.hpp"

#include <filesystem>
#include <functional>
#include <map>

namespace preheat::files {

inline constexpr size_t max_manifest_entries = 500'000;

enum class Kind {
    file,
    executable,
    folder,
    link,  // Its content is the text of its target. No stored manifest has one.
    other, // A pipe, a socket or a device, which is never opened. No stored manifest has one.
};

// "file", "executable", "folder", "link", "special file"
const char* kind_name(Kind kind);

struct Entry {
    Kind kind = Kind::folder;
    uint64_t size = 0;
    Sha256 sha256;

    bool operator==(const Entry&) const = default;
    [[nodiscard]] bool is_file() const { return kind == Kind::file || kind == Kind::executable; }
};

// By relative path, so a folder comes before what is in it. Every folder has an entry, empty or not.
using Manifest = std::map<std::string, Entry, std::less<>>;

// Adds the folders on the way too. Throws an Error if the path is not safe (check_path), is there already (but for a
// folder), lies under what is no folder, or is one too many.
void add_entry(Manifest& manifest, const std::string& path, const Entry& entry);

Entry entry_of_bytes(ByteView bytes, Kind kind = Kind::file);
Entry entry_of_stream(Sha256Stream& stream, Kind kind = Kind::file);

// The functions that read throw an Error that names the file if it cannot be read.

using PieceVisitor = std::function<void(ByteView piece)>;
// Reads a regular file once, through a link too. `visit` sees the very bytes that are hashed.
Entry entry_of_file(const std::filesystem::path& file, const PieceVisitor& visit = {});
// Copies to a new file of the kind that `expected` has. False if what was read is not its content.
[[nodiscard]] bool copy_checked(const std::filesystem::path& from, const std::filesystem::path& to,
                                const Entry& expected);

struct FolderOptions {
    bool follow_links = false;
    // A file or folder for which this returns true is left out, and is not read.
    std::function<bool(const std::string& path)> leave_out;
};
// Names are taken as they are found, unchecked.
Manifest manifest_of_folder(const std::filesystem::path& folder, const FolderOptions& options = {});

// Returns nothing if they are equal, and else the first path that differs and how: "a/b.spv is missing (and 2 more)",
// "... is extra", "... has changed: ...", "... is a link, and should be a file".
std::optional<std::string> difference(const Manifest& expected, const Manifest& found);
// Throws that as an Error, after the folder's name.
void verify_folder(const std::filesystem::path& folder, const Manifest& expected);

// Hashes the whole manifest: "KIND SIZE SHA256 PATH" and a zero byte for each entry, in order.
Sha256 sha256_of(const Manifest& manifest);

} // namespace preheat::files
