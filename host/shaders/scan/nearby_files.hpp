#pragma once
#include "host/core/base/program.hpp"
#include "host/shaders/scan/file.hpp"
#include "host/shaders/scan/game_files.hpp"
#include "host/shaders/scan/limits.hpp"

#include <map>
#include <stop_token>

namespace preheat::scan {

// The listing of a file from this size on is remembered until that file changes. A smaller file is read again about as
// fast as its listing.
inline constexpr uint64_t min_remembered_bytes = 64 << 10;

// Gives finders the includes of one file on disk, or of its members. It depends on no setting and no scanned path, so
// every reading of the file finds the same programs. That leaves the member's own archive, and what is near
// (scan::is_near) a loose file whose listing is not remembered.
class NearbyFiles {
public:
    // The references outlive this object.
    NearbyFiles(const File& file, const plugins::Containers& containers, const Limits& limits,
                const std::stop_token& stop)
        : m_file(file), m_containers(containers), m_limits(limits), m_stop(stop) {}

    // `name` is a path from the folder of `member`, which is as in Place. The reply is PREHEAT_REPLY_UNKNOWN for what
    // is out of reach or cannot be read. Throws an Error if the disk fails to give the archive.
    [[nodiscard]] Answer include(const std::string& member, const std::filesystem::path& name);

private:
    struct Member {
        std::string name;
        Bytes content;
    };

    [[nodiscard]] std::optional<Bytes> beside_file(const std::filesystem::path& name) const;
    std::optional<Bytes> beside_member(const std::filesystem::path& member, const std::filesystem::path& name);
    void read_members();

    const File& m_file;
    const plugins::Containers& m_containers;
    const Limits& m_limits;
    const std::stop_token& m_stop;
    bool m_has_read_members = false;
    std::multimap<std::string, Member> m_members; // By the name in lower case.
};

} // namespace preheat::scan
