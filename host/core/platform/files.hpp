#pragma once
#include "host/core/base/hash.hpp"
#include "host/core/platform/descriptor.hpp"

namespace preheat::platform {

// A regular file, read from start to end. Anything else is refused unopened, for a pipe would block.
// Throws an Error that names the file and the cause.
class InputFile {
public:
    explicit InputFile(std::filesystem::path path);

    [[nodiscard]] uint64_t size() const { return m_size; }
    [[nodiscard]] bool is_executable() const { return m_executable; }
    // Reads fewer than `size` bytes only at the end of the file.
    size_t read_at(uint64_t offset, char* buffer, size_t size) const;

private:
    std::filesystem::path m_path;
    Descriptor m_file;
    uint64_t m_size = 0;
    bool m_executable = false;
};

// Whether the system marks a file as executable. If not, InputFile::is_executable() is always false.
extern const bool has_executable_files;
// Returns whether this system allows a file of this name. `name` must have no slash or control character.
bool is_possible_name(std::string_view name);

// Refuses a file of more than `max_bytes`.
Bytes read_file(const std::filesystem::path& path, uint64_t max_bytes);
Hash hash_file(const std::filesystem::path& path);

struct FileState {
    Hash identity; // Equal for two names of one file or folder.
    Hash version;  // Changes when the file is written to or replaced.
    uint64_t size = 0;
};

// Follows links. Throws an Error that names the file and the cause.
FileState file_state(const std::filesystem::path& path);

} // namespace preheat::platform
