#pragma once
#include "files.hpp"

#include <memory>

struct archive;

namespace demo {

using ArchiveHandle = std::unique_ptr<archive, int (*)(archive*)>;

class ArchiveWriter {
public:
    ArchiveWriter(const std::filesystem::path& file, const Files& includes);

    void add(const MaterialShaders& material);
    void finish();

private:
    void add(const std::string& path, const std::string& content);
    void check(bool fine) const;

    std::filesystem::path m_file;
    ArchiveHandle m_archive;
};

// Reads from front to back, so opening takes no longer for a bigger game.
class ArchiveReader {
public:
    explicit ArchiveReader(const std::filesystem::path& file);

    [[nodiscard]] const Files& includes() const { return m_includes; }
    MaterialShaders next();

private:
    void advance();
    std::string take(const std::string& path);
    void check(bool fine) const;

    std::filesystem::path m_file;
    ArchiveHandle m_archive;
    Files m_includes;
    std::string m_path; // Of the entry that comes next; empty at the end.
    uint32_t m_index = 0;
};

} // namespace demo
