#pragma once
#include "host/base/hash.hpp"

#include <filesystem>
#include <mutex>
#include <optional>
#include <unordered_map>

namespace preheat::scan {

// A path as `scan` prints it, taken apart.
struct SplitPath {
    std::filesystem::path file; // On disk.
    std::string member;         // As in Place.
};

// None if no regular file on disk starts the path. ".." may lead out of an archive.
std::optional<SplitPath> split_path(const std::filesystem::path& path);

// Reads whole small files, such as includes, by paths that may lead into archives. Searching an archive is slow, so
// what was found there, or not found, is remembered within a budget until the archive changes. [any thread]
class GameFiles {
public:
    // None if there is no such file. Throws an Error if it cannot be read or has more than 16 MiB.
    [[nodiscard]] std::optional<Bytes> read(const std::filesystem::path& path);

private:
    std::optional<Bytes> read_member(const SplitPath& path);

    std::mutex m_mutex;
    std::unordered_map<Hash, std::optional<Bytes>> m_remembered; // By the archive, its version and the member.
    size_t m_remembered_bytes = 0;
};

} // namespace preheat::scan
