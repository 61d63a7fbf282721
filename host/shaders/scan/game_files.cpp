#include "host/shaders/scan/game_files.hpp"

#include "host/core/base/error.hpp"
#include "host/core/base/packing.hpp"
#include "host/core/platform/files.hpp"
#include "host/shaders/scan/unpacking_reader.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/predicate.hpp>

namespace preheat::scan {
namespace {

namespace fs = std::filesystem;

constexpr size_t max_file_bytes = 16 << 20;
constexpr size_t max_remembered_bytes = 32 << 20;
constexpr size_t entry_overhead_bytes = 128;

// Empty unless there is just one.
fs::path name_in_other_case(const fs::path& folder, const std::string& name) {
    fs::path found;
    std::error_code error;
    for (fs::directory_iterator next{folder.empty() ? "." : folder, error}, end; !error && next != end;
         next.increment(error)) {
        if (boost::algorithm::iequals(next->path().filename().string(), name, std::locale::classic())) {
            if (!found.empty()) {
                return {};
            }
            found = next->path().filename();
        }
    }
    return found;
}

// A file's time moves in ticks, so a second edit in the tick of the first would leave its version as it is.
bool was_just_written(const fs::path& file) {
    constexpr std::chrono::milliseconds tick{50};
    std::error_code ignored;
    const auto written = fs::last_write_time(file, ignored);
    const auto now = fs::file_time_type::clock::now();
    return written > now - tick && written < now + tick;
}

} // namespace

std::optional<SplitPath> split_path(const fs::path& path) {
    std::error_code ignored;
    if (fs::is_regular_file(path, ignored)) {
        return SplitPath{.file = path};
    }
    // On disk the system resolves "..", as only it knows where a link leads.
    fs::path file;
    fs::path member;
    bool is_inside = false;
    for (const fs::path& part : path) {
        if (!is_inside) {
            file /= part;
            is_inside = fs::is_regular_file(file, ignored);
        } else if (part == ".." && member.empty()) {
            file = file.parent_path();
            is_inside = false;
        } else if (part == "..") {
            member = member.parent_path();
        } else if (part != "." && !part.empty()) {
            member /= part;
        }
    }
    return is_inside ? std::optional{SplitPath{file, member.generic_string()}} : std::nullopt;
}

fs::path with_case_on_disk(const fs::path& path) {
    fs::path spelled;
    for (const fs::path& part : path) {
        std::error_code ignored;
        const bool is_missing = !part.has_root_path() && !fs::exists(spelled / part, ignored);
        const fs::path other = is_missing ? name_in_other_case(spelled, part.string()) : fs::path{};
        spelled /= other.empty() ? part : other;
    }
    return spelled;
}

std::optional<Bytes> GameFiles::read(const SplitPath& path, LetterCase letter_case) {
    if (path.member.empty()) {
        return platform::read_file(path.file, max_file_bytes);
    }
    Member member = read_member(path);
    return member.has_other_case && letter_case == LetterCase::exact ? std::nullopt : std::move(member.content);
}

GameFiles::Member GameFiles::search(const SplitPath& path) const {
    struct Last {
        uint64_t number = 0;
        Bytes content;
    };
    Last exact;
    Last in_other_case;
    const Limits limits;
    UnpackingReader reader{m_containers, limits,
                           Members{boost::algorithm::to_lower_copy(path.member, std::locale::classic())},
                           [&](const PlainFile& file) {
                               file.input.try_to_hold_all(max_file_bytes + 1);
                               if (!file.input.holds_end() || file.input.held().size() > max_file_bytes) {
                                   fail("{}: has more than the limit of {} MiB", file.path, max_file_bytes >> 20);
                               }
                               Last& last = file.member == path.member ? exact : in_other_case;
                               last = {file.number, Bytes{file.input.held()}};
                               reader.take();
                           },
                           true};
    const std::vector<std::string> problems = reader.read(path.file);
    const std::set<uint64_t> taken = reader.taken();
    if (taken.contains(exact.number)) {
        return {std::move(exact.content), false, reader.siblings()};
    }
    if (!problems.empty()) {
        throw Error{problems.front()};
    }
    if (taken == std::set{in_other_case.number}) {
        return {std::move(in_other_case.content), true, reader.siblings()};
    }
    return {.siblings = reader.siblings()};
}

GameFiles::Member GameFiles::read_member(const SplitPath& path) {
    const platform::FileState state = platform::file_state(path.file);
    const Hash key = hash_of(state.identity, state.version, path.member);
    std::unique_lock lock{m_mutex};
    if (const auto known = m_remembered.find(key); known != m_remembered.end()) {
        if (are_unchanged(known->second.siblings, path.file)) {
            return known->second;
        }
        m_remembered.erase(known);
    }
    lock.unlock();

    const bool may_remember = !was_just_written(path.file);
    Member found = search(path);
    if (may_remember) {
        const size_t cost_bytes = entry_overhead_bytes + (found.content ? found.content->size() : 0);
        lock.lock();
        if (m_remembered_bytes + cost_bytes > max_remembered_bytes) {
            m_remembered.clear();
            m_remembered_bytes = 0;
        }
        m_remembered_bytes += m_remembered.emplace(key, found).second ? cost_bytes : 0;
    }
    return found;
}

} // namespace preheat::scan
