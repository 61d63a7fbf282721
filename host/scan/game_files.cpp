#include "host/scan/game_files.hpp"

#include "host/base/error.hpp"
#include "host/base/packing.hpp"
#include "host/platform/files.hpp"
#include "host/scan/explorer.hpp"

namespace preheat::scan {
namespace {

namespace fs = std::filesystem;

constexpr size_t max_file_bytes = 16 << 20;
constexpr size_t max_remembered_bytes = 32 << 20;
constexpr size_t entry_overhead_bytes = 128;

std::optional<Bytes> search(const SplitPath& path) {
    std::optional<Bytes> found;
    const Limits limits;
    Explorer explorer{limits, Members{path.member}, [&](const PlainFile& file) {
                          file.input.try_to_hold_all(max_file_bytes + 1);
                          if (!file.input.holds_end() || file.input.held().size() > max_file_bytes) {
                              fail("{}: has more than the limit of {} MiB", file.path, max_file_bytes >> 20);
                          }
                          found = file.input.held();
                          explorer.take(file);
                      }};
    const std::vector<std::string> problems = explorer.explore(path.file);
    if (!found && !problems.empty()) {
        throw Error{problems.front()};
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

std::optional<Bytes> GameFiles::read(const fs::path& path) {
    if (const std::optional<SplitPath> split = split_path(path)) {
        return split->member.empty() ? platform::read_file(split->file, max_file_bytes) : read_member(*split);
    }
    std::error_code error;
    if (fs::status(path, error).type() == fs::file_type::none) {
        fail("{}: cannot be read: {}", path.string(), error.message());
    }
    return std::nullopt;
}

std::optional<Bytes> GameFiles::read_member(const SplitPath& path) {
    const platform::FileState state = platform::file_state(path.file);
    const Hash key = hash_of(state.identity, state.version, path.member);
    std::unique_lock lock{m_mutex};
    if (const auto known = m_remembered.find(key); known != m_remembered.end()) {
        return known->second;
    }
    lock.unlock();

    const bool may_remember = !was_just_written(path.file);
    std::optional<Bytes> found = search(path);
    if (may_remember) {
        const size_t cost_bytes = entry_overhead_bytes + (found ? found->size() : 0);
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
