// Fossilize's container, versions 5 and 6. Its integers are little-endian.
//
//   16 bytes   0x81, "FOSSILIZEDB", three zeros, the version
//   each entry:
//     24, 16   its tag and its key, in hexadecimal
//     4, 4     the length of its body, and 1 if that is plain or 2 for a zlib stream
//     4, 4     the body's CRC-32 or 0, and its length once unpacked
//     the body
#pragma once
#include "host/core/platform/files.hpp"

#include <map>
#include <span>
#include <vector>

namespace preheat::fossilize {

inline constexpr uint64_t max_entry_bytes = 64 << 20;
inline constexpr uint64_t max_expansion = 100; // How many times its size a file may unpack to, beyond one such entry.
inline constexpr size_t max_entries = 16'000'000;

enum class Tag : uint8_t {
    application = 0,
    sampler = 1,
    set_layout = 2,
    pipeline_layout = 3,
    module = 4,
    render_pass = 5,
    graphics_pipeline = 6,
    compute_pipeline = 7,
    ray_tracing_pipeline = 9,
};

struct Name {
    Tag tag = Tag::application;
    uint64_t key = 0;

    auto operator<=>(const Name&) const = default;
};

struct Entry {
    Name name;
    uint64_t offset = 0; // Of its header.
    uint32_t file = 0;
};

// An archive of format 6 is the first of these, and then any number of the second.
Bytes archive_start();
Bytes archive_entry(const Name& name, ByteView body);

// Reads several archive files as one. It keeps only the positions of their entries in memory. [one thread]
class Archives {
public:
    // Returns whether the file has an archive's extension or signature.
    static bool is_archive(const std::filesystem::path& file);

    // Throws an Error that names the file if it is no archive, or is past a limit. Damage is stepped over.
    void add(const std::filesystem::path& file);

    [[nodiscard]] size_t file_count() const { return m_files.size(); }
    // In the order of the files.
    [[nodiscard]] std::span<const Entry> entries() const { return m_entries; }
    // Several files may hold one name. [after the last add()]
    [[nodiscard]] std::span<const Entry> find(const Name& name);
    // Returns the unpacked body. Throws an Error that says what is wrong with it.
    [[nodiscard]] Bytes body(const Entry& entry);
    // "FILE: at byte 56"
    [[nodiscard]] std::string place_of(const Entry& entry) const;

    std::vector<std::string> damage; // One line for each file in which bytes were stepped over.

private:
    void index(const platform::InputFile& input, const std::filesystem::path& file);

    std::vector<std::filesystem::path> m_files;
    std::map<uint32_t, platform::InputFile> m_open;
    std::vector<Entry> m_entries;
    std::vector<Entry> m_by_name;
};

} // namespace preheat::fossilize
