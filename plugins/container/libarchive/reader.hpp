#pragma once
#include "formats.hpp"
#include "utf8_locale.hpp"

#include <preheat/container.hpp>

struct archive_entry;

namespace preheat::container {

// One layer of archive or compression, through libarchive. A compressed file has one entry.
class Reader {
public:
    // It reads the source from `start` to `end`. The references outlive this object.
    Reader(const Source& source, const Format& format, const Utf8Locale& locale, uint64_t start, uint64_t end);
    Reader(const Reader&) = delete;
    Reader& operator=(const Reader&) = delete;

    // Succeeds without an entry if the source only looks like the format.
    Status list(const PackVisitor& visitor);

private:
    struct Callbacks;
    struct Header {
        PackVisitor::Entry entry;
        bool is_file = false;
        bool is_encrypted = false;
        bool repeats_earlier = false; // A hard link to its own name, as tar writes for a file that it is given twice.
    };

    // `header` is set with ARCHIVE_OK, which also stands for a warning.
    int next(Header& header);
    // These return false if no more entries are needed.
    bool add(const Header& header, const PackVisitor& visitor);
    bool add_deflate64(const Header& header, const PackVisitor& visitor);
    Status read(std::span<char> buffer, uint64_t& got);
    [[nodiscard]] std::string cause() const;

    const Source& m_source;
    const Format& m_format;
    const Utf8Locale& m_locale;
    const uint64_t m_start;
    const uint64_t m_size;
    uint64_t m_offset = 0; // From m_start.
    std::unique_ptr<char[]> m_block;
    size_t m_next_block_bytes;
    std::unique_ptr<archive, int (*)(archive*)> m_archive;
};

} // namespace preheat::container
