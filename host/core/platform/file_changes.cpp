#include "host/core/platform/file_changes.hpp"

#include "host/core/base/error.hpp"

namespace preheat::platform {

TemporaryFolder::~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(m_path, ignored);
}

void OutputFile::write(ByteView bytes) {
    if (!m_descriptor.write(bytes)) {
        fail_on(m_path, "written");
    }
}

void OutputFile::close() {
    if (!m_descriptor.close()) {
        fail_on(m_path, "written");
    }
}

FileReplacement::FileReplacement(const std::filesystem::path& file, Kind kind)
    : m_kind(kind), m_file(behind_links(file)),
      m_draft(m_file.parent_path() / format(".{}{}", m_file.filename().string(), draft_extension)) {
    std::error_code error;
    // A rename would put a file in the place of a device or a pipe.
    if (const auto status = std::filesystem::status(file, error); exists(status) && !is_regular_file(status)) {
        fail("{}: cannot be written: it is {}", file.string(),
             is_directory(status) ? "a folder" : "not an ordinary file");
    }
    if (kind == Kind::lasting && !create_directories(m_file.parent_path(), error) && error) {
        fail("{}: cannot be written: {}", m_file.string(), error.message());
    }
    m_descriptor = lock_draft();
}

void write_new_file(const std::filesystem::path& path, ByteView bytes) {
    OutputFile file{path};
    file.write(bytes);
    file.close();
}

void make_folders(const std::filesystem::path& path) {
    std::error_code error;
    if (std::filesystem::create_directories(path, error); error) {
        fail("{}: cannot be made: {}", path.string(), error.message());
    }
}

void write_file_atomically(const std::filesystem::path& path, ByteView bytes) {
    FileReplacement{path}.commit(bytes);
}

} // namespace preheat::platform
