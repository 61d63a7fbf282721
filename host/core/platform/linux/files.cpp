#include "host/core/platform/files.hpp"

#include "host/core/base/error.hpp"
#include "host/core/base/packing.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace preheat::platform {
namespace {

struct stat status_of(const std::filesystem::path& path) {
    struct stat status {};
    if (::stat(path.c_str(), &status) != 0) {
        fail_on(path, "read");
    }
    return status;
}

} // namespace

InputFile::InputFile(std::filesystem::path path) : m_path(std::move(path)) {
    struct stat status = status_of(m_path);
    if (!S_ISREG(status.st_mode)) {
        fail("{}: cannot be read: not a regular file", m_path.string());
    }
    m_file = Descriptor{::open(m_path.c_str(), O_RDONLY | O_CLOEXEC)};
    if (!m_file) {
        fail_on(m_path, "read");
    }
    // Another file may have taken the name meanwhile, as it does when an INI is saved.
    ::fstat(m_file.number(), &status);
    m_size = static_cast<uint64_t>(status.st_size);
    m_executable = (status.st_mode & S_IXUSR) != 0;
}

size_t InputFile::read_at(uint64_t offset, char* buffer, size_t size) const {
    size_t filled = 0;
    for (ssize_t got = 1; filled < size && got != 0; filled += static_cast<size_t>(got)) {
        const auto at = static_cast<off_t>(offset + filled);
        if (got = TEMP_FAILURE_RETRY(::pread(m_file.number(), buffer + filled, size - filled, at)); got < 0) {
            fail_on(m_path, "read");
        }
    }
    return filled;
}

const bool has_executable_files = true;

bool is_possible_name(std::string_view /*name*/) {
    return true;
}

FileState file_state(const std::filesystem::path& path) {
    const struct stat status = status_of(path);
    return {.identity = hash_of(status.st_dev, status.st_ino),
            .version = hash_of(status.st_ino, status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
                               status.st_ctim.tv_sec, status.st_ctim.tv_nsec),
            .size = static_cast<uint64_t>(status.st_size)};
}

} // namespace preheat::platform
