#pragma once
#include "host/core/base/program.hpp"
#include "host/shaders/scan/file.hpp"
#include "host/shaders/scan/game_files.hpp"

#include <set>

namespace preheat::scan {

// The listing of a file from this size on is remembered until that file changes. A smaller file is read again about as
// fast as its listing.
inline constexpr uint64_t min_remembered_bytes = 64 << 10;

// Gives finders the includes of one file on disk, or of its members. It depends on no setting and no scanned path, so
// every reading of the file finds the same programs. That leaves the member's own archive, and what is near
// (scan::is_near) a loose file whose listing is not remembered.
class NearbyFiles {
public:
    // Both outlive this object.
    NearbyFiles(const File& file, const plugins::Containers& containers) : m_file(file), m_files(containers) {}

    // `name` is a path from the folder of `member`, which is as in Place. The reply is PREHEAT_REPLY_UNKNOWN for what
    // is out of reach or cannot be read.
    [[nodiscard]] Answer include(const std::string& member, const std::filesystem::path& name);

private:
    std::optional<SplitPath> beside_file(const std::filesystem::path& name) const;
    std::optional<SplitPath> beside_member(const std::filesystem::path& member, const std::filesystem::path& name);

    const File& m_file;
    GameFiles m_files;
    std::set<std::string> m_searched_members;
};

} // namespace preheat::scan
