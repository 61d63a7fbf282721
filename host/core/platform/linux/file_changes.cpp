#include "host/core/platform/file_changes.hpp"

#include "host/core/base/error.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <vector>

namespace preheat::platform {
namespace {

namespace fs = std::filesystem;

bool is_file_at(int descriptor, const fs::path& path) {
    struct stat held {};
    struct stat named {};
    return ::fstat(descriptor, &held) == 0 && ::lstat(path.c_str(), &named) == 0 && held.st_ino == named.st_ino &&
           held.st_dev == named.st_dev;
}

// Makes or opens `path`, and waits until it has the lock on that file. A failure to open it names `shown_path`.
Descriptor open_locked(const fs::path& path, const fs::path& shown_path, std::function<void()> before_waiting = {}) {
    while (true) {
        Descriptor file{::open(path.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0666)};
        if (!file) {
            fail_on(shown_path, "written");
        }
        if (before_waiting && ::flock(file.number(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
            std::exchange(before_waiting, {})();
        }
        if (TEMP_FAILURE_RETRY(::flock(file.number(), LOCK_EX)) != 0) {
            fail_on(path, "locked");
        }
        // The holder before us has removed or renamed the file, and a lock on that one keeps nobody out.
        if (is_file_at(file.number(), path)) {
            return file;
        }
    }
}

void make_removable(const fs::path& path) {
    std::error_code ignored;
    if (fs::is_directory(fs::symlink_status(path, ignored))) {
        fs::permissions(path, fs::perms::owner_all, fs::perm_options::add, ignored);
        for (const fs::directory_entry& entry : fs::directory_iterator{path, ignored}) {
            make_removable(entry.path());
        }
    }
}

} // namespace

OutputFile::OutputFile(fs::path path, bool executable)
    : m_path(std::move(path)),
      m_descriptor(::open(m_path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, executable ? 0777 : 0666)) {
    if (!m_descriptor) {
        fail_on(m_path, "written");
    }
}

FileLock::FileLock(fs::path path, const std::function<void()>& before_waiting)
    : m_path(std::move(path)), m_descriptor(open_locked(m_path, m_path, before_waiting)) {}

FileLock::~FileLock() {
    ::unlink(m_path.c_str());
}

// Unlike canonical(), this follows a link to a file that is not there yet.
fs::path FileReplacement::behind_links(const fs::path& file) {
    constexpr int max_links = 40;
    fs::path path = fs::absolute(file);
    std::error_code ignored;
    for (int links = 0; is_symlink(path, ignored); ++links) {
        if (links == max_links) {
            fail("{}: cannot be written: its links form a loop", file.string());
        }
        path = path.parent_path() / read_symlink(path, ignored);
    }
    return path;
}

Descriptor FileReplacement::lock_draft() const {
    return open_locked(m_draft, m_file);
}

FileReplacement::~FileReplacement() {
    if (!m_committed && m_kind == Kind::lasting) {
        ::unlink(m_draft.c_str());
    }
    // A child that the game forked meanwhile shares the lock, so closing alone would not release it.
    ::flock(m_descriptor.number(), LOCK_UN);
}

void FileReplacement::commit(ByteView content) {
    if (struct stat old{}; ::stat(m_file.c_str(), &old) == 0) {
        if ((old.st_mode & 0222) == 0 || ::access(m_file.c_str(), W_OK) != 0) {
            fail("{}: cannot be written: it is read-only", m_file.string());
        }
        // Only root may give a file away, and some file systems have neither owners nor modes.
        std::ignore = ::fchown(m_descriptor.number(), old.st_uid, old.st_gid);
        ::fchmod(m_descriptor.number(), old.st_mode & 07777);
    }
    const bool must_sync = m_kind == Kind::lasting;
    if (::ftruncate(m_descriptor.number(), 0) != 0 || !m_descriptor.write(content) ||
        (must_sync && ::fsync(m_descriptor.number()) != 0) || ::rename(m_draft.c_str(), m_file.c_str()) != 0) {
        fail_on(m_file, "written");
    }
    m_committed = true;
    try {
        if (must_sync) {
            sync_path(m_file.parent_path());
        }
    } catch (const Error&) {
        // The file has been replaced, so this is no failure. A folder need not be readable to be written to.
    }
}

void remove_tree(const fs::path& path) {
    std::error_code error;
    if (fs::remove_all(path, error); error) {
        make_removable(path);
        if (fs::remove_all(path, error); error) {
            fail_on(path, "removed", error.value());
        }
    }
}

void rename_path(const fs::path& from, const fs::path& to) {
    if (::rename(from.c_str(), to.c_str()) != 0) {
        const int cause = errno;
        fail("{}: cannot be moved to {}: {}", from.string(), to.string(), error_text(cause));
    }
}

bool exchange_paths(const fs::path& one, const fs::path& other) {
    if (::renameat2(AT_FDCWD, one.c_str(), AT_FDCWD, other.c_str(), RENAME_EXCHANGE) == 0) {
        return true;
    }
    if (errno != EINVAL && errno != ENOSYS) {
        fail_on(other, "replaced");
    }
    return false;
}

void make_link_or_copy(const fs::path& target, const fs::path& link) {
    if (::symlink(target.c_str(), link.c_str()) != 0) {
        fail_on(link, "made");
    }
}

void make_uniform(const fs::path& folder) {
    // In 1980, before which a zip archive knows no time.
    constexpr timespec times[] = {{315'619'200, 0}, {315'619'200, 0}};
    const auto settle = [&](const fs::path& path) {
        if (struct stat status{}; ::lstat(path.c_str(), &status) == 0 && !S_ISLNK(status.st_mode)) {
            const mode_t mode = (status.st_mode & S_IXUSR) != 0 ? 0755 : 0644;
            if ((status.st_mode & 07777) != mode) {
                ::chmod(path.c_str(), mode);
            }
        }
        if (::utimensat(AT_FDCWD, path.c_str(), times, AT_SYMLINK_NOFOLLOW) != 0) {
            fail_on(path, "given a time");
        }
    };
    settle(folder);
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator{folder}) {
        settle(entry.path());
    }
}

TemporaryFolder::TemporaryFolder() {
    std::string path = fs::absolute(fs::temp_directory_path() / "preheat-XXXXXX");
    if (::mkdtemp(path.data()) == nullptr) {
        fail_on(path, "made");
    }
    m_path = path;
}

void sync_path(const fs::path& path) {
    const Descriptor file{::open(path.c_str(), O_RDONLY | O_CLOEXEC)};
    // Some file systems have no such call for a folder.
    if (!file || (::fsync(file.number()) != 0 && errno != EINVAL)) {
        fail_on(path, "written to the disk");
    }
}

void sync_tree(const fs::path& folder) {
    std::vector<fs::path> paths{folder};
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator{folder}) {
        if (!entry.is_symlink()) {
            paths.push_back(entry.path());
        }
    }
    // With every write under way before the first wait, one commit of the journal serves them all.
    for (const fs::path& path : paths) {
        if (const Descriptor file{::open(path.c_str(), O_RDONLY | O_CLOEXEC)}) {
            ::sync_file_range(file.number(), 0, 0, SYNC_FILE_RANGE_WRITE);
        }
    }
    for (const fs::path& path : paths) {
        sync_path(path);
    }
}

} // namespace preheat::platform
