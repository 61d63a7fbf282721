#include "host/tools/files/publication.hpp"

#include "host/core/base/error.hpp"
#include "host/core/platform/paths.hpp"

#include <algorithm>
#include <utility>

namespace preheat::files {
namespace {

namespace fs = std::filesystem;

constexpr int max_links = 40;

bool is_there(const fs::path& path) {
    return fs::exists(fs::symlink_status(path));
}

fs::path made(fs::path folder) {
    platform::make_folders(folder);
    return folder;
}

fs::path lock_file_of(const fs::path& target) {
    platform::make_folders(target.parent_path());
    return sibling_of(target, "lock");
}

} // namespace

fs::path real_path(const fs::path& path) {
    fs::path real = path;
    for (int links = 0; links != max_links; ++links) {
        std::error_code error;
        real = real.empty() ? real : platform::resolved_path(real, error);
        if (error || !real.has_relative_path()) {
            fail("\"{}\" cannot be used: {}", path.string(), error ? error.message() : "it has no name");
        }
        real = real.has_filename() ? real : real.parent_path();
        if (!fs::is_symlink(real, error)) {
            return real;
        }
        // This link leads to nothing, as it does after its target was withdrawn.
        real = real.parent_path() / fs::read_symlink(real);
    }
    fail("\"{}\" cannot be used: its links form a loop", path.string());
}

bool lies_in(const fs::path& path, const fs::path& folder) {
    const fs::path outer = real_path(folder);
    return platform::starts_with_folder(real_path(path), outer);
}

fs::path sibling_of(const fs::path& target, std::string_view role) {
    const fs::path real = real_path(target);
    return real.parent_path() / format(".{}.preheat-{}", real.filename().string(), role);
}

Publication::Publication(const fs::path& target, const std::function<void()>& before_waiting)
    : m_target(real_path(target)), m_work(sibling_of(m_target, "work")),
      m_lock(lock_file_of(m_target), before_waiting) {
    finish_broken_replacement();
    discard(m_work);
}

Publication::~Publication() {
    try {
        finish_broken_replacement();
        discard(m_work);
    } catch (const std::exception&) {
        // The next publication tries again, and tells.
    }
}

fs::path Publication::fresh_folder() const {
    return made(m_work / "fresh");
}

fs::path Publication::scratch_folder() const {
    return made(m_work / "scratch");
}

void Publication::sync() {
    platform::sync_tree(fresh_folder());
    m_is_synced = true;
}

void Publication::replace(const Manifest& expected) {
    const fs::path fresh = fresh_folder();
    if (!std::exchange(m_is_synced, false)) {
        platform::sync_tree(fresh);
    }
    if (const auto found = difference(expected, manifest_of_folder(fresh))) {
        fail("{}: not published, because {}", m_target.string(), *found);
    }
    if (!is_there(m_target)) {
        platform::rename_path(fresh, m_target);
    } else if (!platform::exchange_paths(fresh, m_target)) {
        platform::rename_path(m_target, m_work / "replaced");
        platform::rename_path(fresh, m_target);
    }
    platform::sync_path(m_target.parent_path());
    discard(fresh);
    discard(m_work / "replaced");
}

void Publication::replace_with_file(const fs::path& file) const {
    platform::sync_path(file);
    platform::rename_path(file, m_target);
    platform::sync_path(m_target.parent_path());
}

void Publication::withdraw() {
    if (is_there(m_target)) {
        const fs::path withdrawn = made(m_work) / "withdrawn";
        platform::rename_path(m_target, withdrawn);
        platform::sync_path(m_target.parent_path());
        discard(withdrawn);
    }
}

// What cannot be removed, such as another user's files in an old folder, must not stop every later publication.
void Publication::discard(const fs::path& folder) const {
    try {
        platform::remove_tree(folder);
    } catch (const Error&) {
        int number = 1;
        while (is_there(sibling_of(m_target, format("old-{}", number)))) {
            ++number;
        }
        platform::rename_path(folder, sibling_of(m_target, format("old-{}", number)));
    }
}

// A file system that cannot swap names takes two renames. If the second did not happen, the old folder comes back.
void Publication::finish_broken_replacement() const {
    if (is_there(m_work / "replaced") && is_there(m_work / "fresh") && !is_there(m_target)) {
        platform::rename_path(m_work / "replaced", m_target);
    }
}

} // namespace preheat::files
