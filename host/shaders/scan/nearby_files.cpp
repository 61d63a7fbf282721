#include "host/shaders/scan/nearby_files.hpp"

#include "host/core/base/error.hpp"
#include "host/shaders/scan/bounds.hpp"

#include <algorithm>

namespace preheat::scan {
namespace {

namespace fs = std::filesystem;

// Each search for a member may read the whole archive again.
constexpr uint64_t max_searched_bytes = uint64_t{4} << 30;
constexpr uint64_t min_searches = 4;
constexpr uint64_t max_searches = 1024;

} // namespace

Answer NearbyFiles::include(const std::string& member, const fs::path& name) {
    // An absolute path is not even looked at: on Windows it may name a server.
    if (m_file.read || name.has_root_path()) {
        return {};
    }
    try {
        const std::optional<SplitPath> place = member.empty() ? beside_file(name) : beside_member(member, name);
        std::optional<Bytes> content = place ? m_files.read(*place, LetterCase::any) : std::nullopt;
        return content ? Answer{PREHEAT_REPLY_GIVEN, std::move(*content)} : Answer{};
    } catch (const Error&) {
        return {}; // The translation reads it too, and says what is wrong.
    }
}

std::optional<SplitPath> NearbyFiles::beside_file(const fs::path& name) const {
    if (m_file.state().size >= min_remembered_bytes) {
        return std::nullopt;
    }
    const fs::path folder = real_location(m_file.path.parent_path());
    const fs::path real = real_location(with_case_on_disk(folder / name));
    std::error_code ignored;
    return is_near(real, folder) && fs::is_regular_file(real, ignored) ? std::optional{SplitPath{.file = real}}
                                                                       : std::nullopt;
}

std::optional<SplitPath> NearbyFiles::beside_member(const fs::path& member, const fs::path& name) {
    const std::string wanted = (member.parent_path() / name).lexically_normal().generic_string();
    const uint64_t allowed = std::clamp(max_searched_bytes / (m_file.state().size + 1), min_searches, max_searches);
    if (wanted.empty() || wanted.starts_with("../") ||
        (m_searched_members.size() >= allowed && !m_searched_members.contains(wanted))) {
        return std::nullopt;
    }
    m_searched_members.insert(wanted);
    return SplitPath{m_file.path, wanted};
}

} // namespace preheat::scan
