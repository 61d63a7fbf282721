// A pack:
//   "GDPC", u32 version, three u32 of the engine's version, u32 flags, u64 base of the files
//   version 2: 64 unused bytes, and the directory
//   from version 3: u64 offset of the directory from the pack's start
// The directory is u32 count, and for each file:
//   u32 length, the path padded with zeros, u64 offset from the base, u64 size, 16 bytes of MD5, u32 flags
// Version 4 differs from 3 only in how a directory is encrypted. No file is compressed.
#include "pack.hpp"

#include "byte_reader.hpp"
#include "input.hpp"

namespace preheat::container {
namespace {

constexpr uint32_t oldest_version = 2;
constexpr uint32_t newest_version = 4;

constexpr uint32_t encrypted_directory_flag = 1;
constexpr uint32_t relative_base_flag = 2;
constexpr uint32_t only_directory_flag = 4; // The files lie beside the pack, where the scan finds them anyway.

constexpr uint32_t encrypted_file_flag = 1;
constexpr uint32_t removed_file_flag = 2;
constexpr uint32_t delta_file_flag = 4;

constexpr const char* directory_name = "the directory of this Godot pack";
constexpr uint32_t max_path_bytes = 4096;
constexpr uint64_t window_bytes = 64 << 10;

// Gives the directory piece by piece, with few reads.
class Directory {
public:
    Directory(const Source& source, uint64_t start) : m_input(source), m_end(source.size()), m_position(start) {}

    // The result lasts until the next call.
    ByteReader next(uint32_t size) {
        if (m_position > m_end || size > m_end - m_position) {
            throw_damaged(directory_name);
        }
        if (m_position + size > m_window_start + m_window.size()) {
            m_window_start = m_position;
            m_input.read(m_position, std::min(window_bytes, m_end - m_position), m_window);
        }
        m_position += size;
        return {part_of(m_window, m_position - size - m_window_start, size, directory_name), directory_name};
    }

private:
    Input m_input;
    uint64_t m_end;
    uint64_t m_position;
    uint64_t m_window_start = 0;
    std::string m_window;
};

struct Header {
    uint32_t flags = 0;
    uint64_t base = 0;
    uint64_t directory_start = 0;
};

// A pack of Godot 3 or older has none, for it holds no Vulkan shaders.
std::optional<Header> read_header(const Source& source, uint64_t start) {
    const std::string bytes = Input{source}.read(start, std::min<uint64_t>(source.size() - start, 40));
    ByteReader reader{bytes, "the header of this Godot pack"};
    reader.skip(pack_magic.size());
    const uint32_t version = reader.u32();
    if (version < oldest_version) {
        return std::nullopt;
    }
    if (version > newest_version) {
        throw_unknown_version("a Godot pack", version, oldest_version, newest_version);
    }
    reader.skip(12);
    Header header{.flags = reader.u32(), .base = reader.u64()};
    if ((header.flags & encrypted_directory_flag) != 0) {
        throw_unsupported("it is an encrypted Godot pack");
    }
    const uint64_t directory_offset = version == 2 ? reader.position() + 64 : reader.u64();
    if (directory_offset > source.size() || header.base > source.size()) {
        throw_damaged("this Godot pack");
    }
    header.directory_start = start + directory_offset;
    if (version > 2 || (header.flags & relative_base_flag) != 0) {
        header.base += start;
    }
    return header;
}

std::string read_path(Directory& directory) {
    const uint32_t length = directory.next(4).u32();
    if (length == 0 || length > max_path_bytes) {
        throw_damaged(directory_name);
    }
    std::string_view path = directory.next(length).bytes(length);
    path = path.substr(0, path.find('\0'));
    if (constexpr std::string_view root = "res://"; path.starts_with(root)) {
        path.remove_prefix(root.size());
    }
    return std::string{path};
}

} // namespace

void list_pack(const Source& source, uint64_t start, const PackVisitor& visitor, SkippedParts& skipped) {
    const std::optional<Header> header = read_header(source, start);
    if (!header || (header->flags & only_directory_flag) != 0) {
        return;
    }
    Directory directory{source, header->directory_start};
    for (uint32_t left = directory.next(4).u32(); left != 0; --left) {
        std::string path = read_path(directory);
        ByteReader file = directory.next(36);
        const uint64_t offset = file.u64();
        const uint64_t size = file.u64();
        file.skip(16);
        const uint32_t flags = file.u32();
        if ((flags & removed_file_flag) != 0) {
            continue;
        }
        if ((flags & encrypted_file_flag) != 0) {
            skipped.add(path, "it is encrypted");
        } else if ((flags & delta_file_flag) != 0) {
            skipped.add(path, "it is a patch for a file in another pack");
        } else if (offset > source.size() || !source.holds(header->base + offset, size)) {
            skipped.add(path, "it passes the end of the pack");
        } else if (!visitor.add_range(std::move(path), source, header->base + offset, size)) {
            return;
        }
    }
}

} // namespace preheat::container
