// A bundle, in big-endian numbers:
//   "UnityFS\0", u32 version, two zero-ended texts of which the second is the engine's version
//   u64 file size, u32 packed and u32 plain size of the table, u32 flags; from version 7, padding to 16 bytes
//   the table, unless it is the file's last bytes; optional padding to 16 bytes; the blocks
// The table is compressed like a block:
//   16 bytes of hash
//   u32 count, and for each block: u32 plain size, u32 packed size, u16 flags
//   u32 count, and for each file: u64 offset in the joined plain blocks, u64 size, u32 flags, a zero-ended name
#include "bundle.hpp"

#include "blocks.hpp"
#include "byte_reader.hpp"

#include <charconv>

namespace preheat::container {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view magic = "UnityFS\0"sv;
constexpr std::array older_magics{"UnityWeb\0"sv, "UnityRaw\0"sv, "UnityArchive\0"sv};
constexpr uint32_t oldest_version = 6;
constexpr uint32_t newest_version = 8;
constexpr uint32_t max_table_bytes = 16 << 20;

constexpr uint32_t table_at_end_flag = 0x80;
constexpr uint32_t padded_blocks_flag = 0x200;
constexpr uint32_t encrypted_flags = 0x400 | 0x1000;

using EngineVersion = std::array<uint32_t, 3>;

// From "2021.3.8f1". A game can have its version replaced with "0.0.0".
EngineVersion engine_version(std::string_view text) {
    EngineVersion version{};
    for (uint32_t& number : version) {
        std::from_chars(text.data(), text.data() + text.size(), number);
        text.remove_prefix(std::min(text.find('.'), text.size() - 1) + 1);
    }
    return version;
}

// In earlier engines, the same flag marked the encryption of Unity China.
bool knows_padded_blocks(const EngineVersion& engine) {
    switch (engine[0]) {
    case 2020:
        return engine >= EngineVersion{2020, 3, 34};
    case 2021:
        return engine >= EngineVersion{2021, 3, 2};
    default:
        return engine[0] == 0 || engine >= EngineVersion{2022, 1, 1};
    }
}

uint64_t padded(uint64_t offset) {
    return (offset + 15) / 16 * 16;
}

struct Header {
    uint64_t table_start = 0;
    uint32_t packed_table_bytes = 0;
    uint32_t table_bytes = 0;
    uint32_t flags = 0;
    uint64_t blocks_start = 0;
};

Header read_header(std::string_view head) {
    if (!head.starts_with(magic)) {
        throw_unsupported("it is a Unity bundle in the format " + std::string{head.substr(0, head.find('\0'))} +
                          ", and only UnityFS can be read");
    }
    ByteReader reader{head, "the header of this Unity bundle", std::endian::big};
    reader.skip(magic.size());
    const uint32_t version = reader.u32();
    if (version < oldest_version || version > newest_version) {
        throw_unknown_version("a Unity bundle", version, oldest_version, newest_version);
    }
    reader.zero_ended_text();
    const EngineVersion engine = engine_version(reader.zero_ended_text());
    const uint64_t file_bytes = reader.u64();
    Header header{.packed_table_bytes = reader.u32(), .table_bytes = reader.u32(), .flags = reader.u32()};
    const bool has_padded_blocks = (header.flags & padded_blocks_flag) != 0;
    if ((header.flags & encrypted_flags) != 0 || (has_padded_blocks && !knows_padded_blocks(engine))) {
        throw_unsupported("it is an encrypted Unity bundle");
    }

    // From Unity 2019.4.15, some bundles have the padding although they are of version 6.
    const std::string_view padding = head.substr(reader.position(), (16 - reader.position() % 16) % 16);
    if (version >= 7 ||
        (engine >= EngineVersion{2019, 4, 15} && padding.find_first_not_of('\0') == std::string_view::npos)) {
        reader.align(16);
    }
    if ((header.flags & table_at_end_flag) != 0) {
        reader.require(header.packed_table_bytes <= file_bytes);
        header.table_start = file_bytes - header.packed_table_bytes;
        header.blocks_start = reader.position();
    } else {
        header.table_start = reader.position();
        header.blocks_start = header.table_start + header.packed_table_bytes;
    }
    if (has_padded_blocks) {
        header.blocks_start = padded(header.blocks_start);
    }
    return header;
}

std::string read_table(const Input& input, const Header& header) {
    check_limit("the table of this Unity bundle", header.table_bytes, max_table_bytes);
    try {
        Blocks packed{input, header.table_start};
        packed.append(header.table_bytes, header.packed_table_bytes, header.flags);
        std::string table(header.table_bytes, '\0');
        packed.read(0, table);
        return table;
    } catch (const Unreadable& error) {
        if (error.code() == PREHEAT_UNSUPPORTED) {
            throw;
        }
        // Some games encrypt their bundles in a way of their own, and leave the header as it is.
        throw Unreadable{"the table of this Unity bundle is cut, damaged or encrypted"};
    }
}

struct File {
    uint64_t offset;
    uint64_t size;
    std::string_view name;
};

// The engine streams textures, meshes and sound from these. They are most of a game, and never hold a shader.
bool holds_only_media(std::string_view name) {
    return name.ends_with(".resS") || name.ends_with(".resource");
}

} // namespace

bool is_bundle(std::string_view head) {
    return head.starts_with(magic) ||
           std::ranges::any_of(older_magics, [&](std::string_view older) { return head.starts_with(older); });
}

bool has_table_at_end(std::string_view head) {
    try {
        return (read_header(head).flags & table_at_end_flag) != 0;
    } catch (const Unreadable&) {
        return false; // The listing will name the cause.
    }
}

void list_bundle(const Input& input, const PackVisitor& visitor, SkippedParts& skipped) {
    const Header header = read_header(input.head());
    const std::string table = read_table(input, header);
    ByteReader reader{table, "the table of this Unity bundle", std::endian::big};
    reader.skip(16);
    Blocks blocks{input, header.blocks_start};
    for (uint32_t left = reader.count(10); left != 0; --left) {
        const uint32_t plain_bytes = reader.u32();
        const uint32_t packed_bytes = reader.u32();
        blocks.append(plain_bytes, packed_bytes, reader.u16());
    }
    std::vector<File> files(reader.count(21));
    for (File& file : files) {
        file.offset = reader.u64();
        file.size = reader.u64();
        reader.skip(4);
        file.name = reader.zero_ended_text();
    }
    std::erase_if(files, [](const File& file) { return file.size == 0 || holds_only_media(file.name); });
    std::ranges::stable_sort(files, {}, &File::offset);

    uint64_t previous_end = 0;
    for (const File& file : files) {
        if (file.offset < previous_end || file.offset > blocks.size() || file.size > blocks.size() - file.offset) {
            skipped.add(std::string{file.name}, "it overlaps another file, or passes the end of the bundle");
            continue;
        }
        previous_end = file.offset + file.size;
        const auto read = [&](uint64_t offset, std::span<char> buffer) { blocks.read(file.offset + offset, buffer); };
        if (!add_entry(visitor, {std::string{file.name}, file.size, blocks.in_order()}, read)) {
            return;
        }
    }
}

} // namespace preheat::container
