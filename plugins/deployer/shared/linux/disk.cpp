#include "../disk.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <clocale>

namespace preheat::deployer {

// The folder itself is the lock, so a deployment that finds its version there writes nothing at all.
FolderLock::FolderLock(const std::filesystem::path& folder)
    : m_descriptor(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
    if (m_descriptor < 0 || TEMP_FAILURE_RETRY(::flock(m_descriptor, LOCK_EX)) != 0) {
        const int cause = errno;
        ::close(m_descriptor);
        errno = cause;
        fail_on(folder, "locked");
    }
}

FolderLock::~FolderLock() {
    ::close(m_descriptor);
}

void write_to_disk(const std::filesystem::path& path) {
    const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
    // Some file systems have no such call for a folder.
    const int cause = descriptor >= 0 && (::fsync(descriptor) == 0 || errno == EINVAL) ? 0 : errno;
    ::close(descriptor);
    if (errno = cause; cause != 0) {
        fail_on(path, "written to the disk");
    }
}

void give_name(const std::filesystem::path& from, const std::filesystem::path& to) {
    rename(from, to);
}

Utf8Names::Utf8Names()
    : m_utf8(newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr)), m_before(uselocale(static_cast<locale_t>(m_utf8))) {}

Utf8Names::~Utf8Names() {
    uselocale(static_cast<locale_t>(m_before));
    if (m_utf8 != nullptr) {
        freelocale(static_cast<locale_t>(m_utf8));
    }
}

} // namespace preheat::deployer
