#pragma once
#include "host/core/base/hash.hpp"
#include "host/core/plugins/container.hpp"
#include "host/shaders/scan/siblings.hpp"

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

// Sources that were written on Windows name their includes in any letter case. Only A to Z are matched so.
enum class LetterCase { exact, any };

// Replaces each part of `path` that is not on disk with the name there that differs only in case, if there is just one.
std::filesystem::path with_case_on_disk(const std::filesystem::path& path);

// Reads whole small files, such as includes, by paths that may lead into archives. Searching an archive is slow, so
// what was found there, or not found, is remembered within a budget until the archive changes. [any thread]
class GameFiles {
public:
    explicit GameFiles(const plugins::Containers& containers) : m_containers(containers) {} // It outlives this object.

    // None if there is no such member. Throws an Error if it cannot be read or has more than 16 MiB.
    // `letter_case` is for the member. It reads wherever it is told to.
    [[nodiscard]] std::optional<Bytes> read(const SplitPath& path, LetterCase letter_case);

private:
    struct Member {
        std::optional<Bytes> content;
        bool has_other_case = false;
        SiblingVersions siblings;
    };

    [[nodiscard]] Member search(const SplitPath& path) const;
    Member read_member(const SplitPath& path);

    const plugins::Containers& m_containers;
    std::mutex m_mutex;
    std::unordered_map<Hash, Member> m_remembered; // By the archive, its version and the member.
    size_t m_remembered_bytes = 0;
};

} // namespace preheat::scan
