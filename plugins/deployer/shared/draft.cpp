#include "draft.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

namespace preheat::deployer {
namespace {

namespace fs = std::filesystem;

void write_to_disk(const fs::path& path) {
    const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
    // Some file systems have no such call for a folder.
    const int cause = descriptor >= 0 && (::fsync(descriptor) == 0 || errno == EINVAL) ? 0 : errno;
    ::close(descriptor);
    if (errno = cause; cause != 0) {
        fail_on(path, "written to the disk");
    }
}

} // namespace

void fail_on(const fs::path& path, const char* action) {
    const int cause = errno;
    throw std::system_error{cause, std::generic_category(), path.string() + ": cannot be " + action};
}

// The folder itself is the lock, so a deployment that finds its version there writes nothing at all.
Draft::Draft(fs::path version)
    : m_version(std::move(version)), m_draft(m_version.parent_path() / ".preheat-draft"),
      m_folder(::open(m_version.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
    try {
        if (m_folder < 0 || TEMP_FAILURE_RETRY(::flock(m_folder, LOCK_EX)) != 0) {
            fail_on(m_version.parent_path(), "locked");
        }
        fs::remove_all(m_draft);
        m_version_exists = exists(symlink_status(m_version));
    } catch (...) {
        ::close(m_folder);
        throw;
    }
}

Draft::~Draft() {
    std::error_code ignored;
    fs::remove_all(m_draft, ignored);
    ::close(m_folder);
}

void Draft::publish(const preheat_sink& name) const {
    if (!m_version_exists) {
        if (is_directory(m_draft)) {
            for (const fs::path& path : fs::recursive_directory_iterator{m_draft}) {
                write_to_disk(path);
            }
        }
        write_to_disk(m_draft);
        fs::rename(m_draft, m_version);
        write_to_disk(m_version.parent_path());
    }
    write(name, m_version.filename().string());
}

} // namespace preheat::deployer
