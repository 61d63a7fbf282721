#include "host/shaders/scan/nearby_files.hpp"

#include "host/core/base/error.hpp"
#include "host/shaders/scan/bounds.hpp"
#include "host/shaders/scan/unpacking_reader.hpp"

#include <boost/algorithm/string/case_conv.hpp>

#include <algorithm>
#include <span>
#include <utility>

namespace preheat::scan {
namespace {

namespace fs = std::filesystem;

constexpr size_t max_member_bytes = 2 << 20;
constexpr size_t max_kept_bytes = 32 << 20;
constexpr size_t member_overhead_bytes = 256;

// Entries are chosen by name, so that a game's textures and sounds are not unpacked for the sake of one include.
constexpr std::string_view include_extensions[] = {
    ".cg",   ".cginc", ".comp", ".compute", ".cs",     ".csh",   ".frag",  ".fx",      ".fxc", ".fxh",
    ".glsl", ".h",     ".hh",   ".hlsh",    ".hlsl",   ".hlslh", ".hlsli", ".hlslinc", ".hpp", ".inc",
    ".inl",  ".ps",    ".psh",  ".sh",      ".shader", ".usf",   ".ush",   ".vert",    ".vs",  ".vsh"};
constexpr std::string_view archive_extensions[] = {".7z",  ".bz2", ".cab", ".cpio", ".gz",  ".jar",
                                                   ".pak", ".pck", ".pk3", ".pk4",  ".rar", ".tar",
                                                   ".tgz", ".wz",  ".xz",  ".zip",  ".zst"};

std::string in_lower_case(const std::string& name) {
    return boost::algorithm::to_lower_copy(name, std::locale::classic());
}

bool has_extension(const std::string& member, std::span<const std::string_view> extensions) {
    const size_t dot = member.rfind('.');
    return dot != std::string::npos && std::ranges::count(extensions, in_lower_case(member.substr(dot))) != 0;
}

} // namespace

Answer NearbyFiles::include(const std::string& member, const fs::path& name) {
    // An absolute path is not even looked at: on Windows it may name a server.
    if (m_file.read || name.has_root_path()) {
        return {};
    }
    std::optional<Bytes> content = member.empty() ? beside_file(name) : beside_member(member, name);
    return content ? Answer{PREHEAT_REPLY_GIVEN, std::move(*content)} : Answer{};
}

std::optional<Bytes> NearbyFiles::beside_file(const fs::path& name) const try {
    if (m_file.state().size >= min_remembered_bytes) {
        return std::nullopt;
    }
    const fs::path folder = real_location(m_file.path.parent_path());
    const fs::path real = real_location(with_case_on_disk(folder / name));
    std::error_code ignored;
    return is_near(real, folder) && fs::is_regular_file(real, ignored)
               ? GameFiles{m_containers}.read({.file = real}, LetterCase::any)
               : std::nullopt;
} catch (const Error&) {
    return std::nullopt; // The translation reads it too, and says what is wrong.
}

std::optional<Bytes> NearbyFiles::beside_member(const fs::path& member, const fs::path& name) {
    const std::string wanted = (member.parent_path() / name).lexically_normal().generic_string();
    if (wanted.starts_with("../") || !has_extension(wanted, include_extensions)) {
        return std::nullopt;
    }
    if (!std::exchange(m_has_read_members, true)) {
        read_members();
    }
    const auto [first, last] = m_members.equal_range(in_lower_case(wanted));
    const auto exact = std::find_if(first, last, [&](const auto& one) { return one.second.name == wanted; });
    if (exact != last) {
        return exact->second.content;
    }
    return std::distance(first, last) == 1 ? std::optional{first->second.content} : std::nullopt;
}

// What is kept depends only on the archive, and not on which includes are asked for, or in which order.
void NearbyFiles::read_members() {
    std::map<uint64_t, Member> by_number;
    size_t kept_bytes = 0;
    UnpackingReader reader{m_containers, m_limits, std::nullopt, [&](const PlainFile& file) {
                               if (!has_extension(file.member, include_extensions)) {
                                   return;
                               }
                               file.input.try_to_hold_all(max_member_bytes + 1);
                               const ByteView content = file.input.held();
                               const size_t cost_bytes =
                                   member_overhead_bytes + 2 * file.member.size() + content.size();
                               if (file.input.holds_end() && content.size() <= max_member_bytes &&
                                   kept_bytes + cost_bytes <= max_kept_bytes) {
                                   kept_bytes += cost_bytes;
                                   by_number[file.number] = {file.member, Bytes{content}};
                                   reader.take();
                               }
                           }};
    reader.skip_entries_unless([&](const std::string& member) {
        if (m_stop.stop_requested()) {
            throw UnpackingReader::Stop{};
        }
        return has_extension(member, include_extensions) || has_extension(member, archive_extensions);
    });
    // The scan itself names the problems that come from the content.
    if (const std::vector<std::string> problems = reader.read(m_file);
        reader.has_passing_problem() && !problems.empty()) {
        throw Error{problems.back()};
    }
    for (const uint64_t number : reader.taken()) {
        Member& member = by_number.at(number);
        std::string key = in_lower_case(member.name);
        m_members.emplace(std::move(key), std::move(member));
    }
}

} // namespace preheat::scan
