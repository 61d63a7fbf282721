// A serialized file, such as sharedassets0.assets. It has no magic. Its header is big-endian:
//   u32 metadata size, u32 file size, u32 version, u32 data offset, u8 byte order, 3 unused bytes
//   from version 22: u32 metadata size, u64 file size, u64 data offset, 8 unused bytes
// The metadata follows, in the file's byte order:
//   the engine's version, zero-ended; u32 platform; u8 "has type trees"
//   u32 count, and for each type: u32 class, 3 bytes, a hash of 16 bytes (two for a script), an optional type tree
//   u32 count, and for each object, aligned to 4 bytes: i64 id, u64 start from the data offset (u32 before version 22),
//   u32 size, u32 index of its type
#include "serialized_file.hpp"

#include "byte_reader.hpp"
#include "shader_object.hpp"

namespace preheat::container {
namespace {

constexpr uint32_t oldest_version = 17;      // Unity 5.5
constexpr uint32_t wide_nodes_version = 19;  // Unity 2019.1
constexpr uint32_t segments_version = 21;    // Unity 2019.3, which also lists a type's dependencies.
constexpr uint32_t large_files_version = 22; // Unity 2020.1
constexpr uint32_t newest_version = 22;
// Between these, a header that fits is taken for that of a serialized file, so that the version can be named.
constexpr uint32_t oldest_recognised_version = 9;
constexpr uint32_t newest_recognised_version = 63;

constexpr size_t large_header_bytes = 48;
constexpr uint32_t max_metadata_bytes = 256 << 20;
constexpr uint32_t max_shader_bytes = 512 << 20;
constexpr uint32_t least_program_bytes = 128;

enum Class : uint32_t {
    shader = 48,
    text_asset = 49,
    compute_shader = 72,
    script = 114,
    ray_tracing_shader = 825902497,
};

// Null for a class that holds no program.
const char* name_of_class(uint32_t id) {
    switch (id) {
    case shader:
        return "shader";
    case text_asset:
        return "text-asset";
    case compute_shader:
        return "compute-shader";
    case script:
        return "script";
    case ray_tracing_shader:
        return "ray-tracing-shader";
    default:
        return nullptr;
    }
}

struct Header {
    uint32_t metadata_bytes = 0;
    uint64_t file_bytes = 0;
    uint32_t version = 0;
    uint64_t data_start = 0;
    uint32_t byte_order = 0;
    size_t metadata_start = 0;
};

Header read_header(std::string_view head) {
    ByteReader reader{head, "the header of this serialized file", std::endian::big};
    Header header{reader.u32(), reader.u32(), reader.u32(), reader.u32(), reader.u8()};
    reader.skip(3);
    if (header.version >= large_files_version) {
        header.metadata_bytes = reader.u32();
        header.file_bytes = reader.u64();
        header.data_start = reader.u64();
        reader.skip(8);
    }
    header.metadata_start = reader.position();
    return header;
}

// "2022.3.27f1", "5.6.7f1" or "0.0.0".
bool starts_with_engine_version(std::string_view text) {
    const size_t dot = text.find_first_not_of("0123456789");
    return dot >= 1 && dot <= 4 && text[dot] == '.' && text.substr(0, 64).find('\0') != std::string_view::npos;
}

// Returns the class of each type.
std::vector<uint32_t> read_types(ByteReader& reader, uint32_t version) {
    const bool has_trees = reader.u8() != 0;
    std::vector<uint32_t> classes(reader.count(23));
    for (uint32_t& id : classes) {
        id = reader.u32();
        reader.skip(3 + (id == script ? 32 : 16));
        if (has_trees) {
            const uint64_t nodes = reader.u32();
            const uint64_t text_bytes = reader.u32();
            reader.skip(nodes * (version >= wide_nodes_version ? 32 : 24) + text_bytes);
        }
        if (has_trees && version >= segments_version) {
            reader.skip(uint64_t{reader.u32()} * 4);
        }
    }
    return classes;
}

struct Object {
    int64_t id;
    uint64_t start; // From the data offset.
    uint32_t size;
    uint32_t class_id;
};

// Returns those that may hold a program, in the order in which they lie.
std::vector<Object> read_objects(const Input& input, const Header& header) {
    constexpr const char* what = "the table of this serialized file";
    check_limit(what, header.metadata_bytes, max_metadata_bytes);
    const std::string metadata = input.read(header.metadata_start, header.metadata_bytes);
    ByteReader reader{metadata, what};
    reader.zero_ended_text();
    reader.skip(4);
    const std::vector<uint32_t> classes = read_types(reader, header.version);

    std::vector<Object> objects;
    for (uint32_t left = reader.count(20); left != 0; --left) {
        reader.align(4);
        const auto id = static_cast<int64_t>(reader.u64());
        const uint64_t start = header.version >= large_files_version ? reader.u64() : reader.u32();
        const uint32_t size = reader.u32();
        const uint32_t type = reader.u32();
        reader.require(type < classes.size());
        if (classes[type] == shader || (name_of_class(classes[type]) != nullptr && size >= least_program_bytes)) {
            objects.push_back({id, start, size, classes[type]});
        }
    }
    std::ranges::stable_sort(objects, {}, &Object::start);
    return objects;
}

} // namespace

bool is_serialized_file(std::string_view head) {
    if (head.size() <= large_header_bytes) {
        return false;
    }
    const Header header = read_header(head);
    return header.version >= oldest_recognised_version && header.version <= newest_recognised_version &&
           header.byte_order <= 1 && header.metadata_start + uint64_t{header.metadata_bytes} <= header.file_bytes &&
           header.data_start <= header.file_bytes && starts_with_engine_version(head.substr(header.metadata_start));
}

void list_serialized_file(const Input& input, const PackVisitor& visitor, SkippedParts& skipped) {
    const Header header = read_header(input.head());
    if (header.version < oldest_version || header.version > newest_version) {
        throw_unknown_version("a Unity serialized file", header.version, oldest_version, newest_version);
    }
    if (header.byte_order != 0) {
        throw_unsupported("it is a big-endian Unity serialized file, and only little-endian ones can be read");
    }

    const std::vector<Object> objects = read_objects(input, header);
    // Most files hold no program. Without any entry, the host would search all their textures and meshes for one.
    if (!visitor.add_bytes("empty", {})) {
        return;
    }

    const uint64_t data_bytes = header.file_bytes - header.data_start;
    uint64_t previous_end = header.metadata_start + uint64_t{header.metadata_bytes};
    for (const Object& object : objects) {
        const std::string name = name_of_class(object.class_id) + ("_" + std::to_string(object.id));
        const uint64_t start = header.data_start + object.start;
        if (object.start > data_bytes || object.size > data_bytes - object.start || start < previous_end) {
            skipped.add(name, "it overlaps another object, or passes the end of the file");
            continue;
        }
        previous_end = start + object.size;

        // In order, no container looks at the object's end first, for which a bundle would unpack blocks twice.
        const auto read = [&](uint64_t offset, std::span<char> buffer) { input.read(start + offset, buffer); };
        const auto list_shader = [&] {
            check_limit("it", object.size, max_shader_bytes);
            const std::string bytes = input.read(start, object.size);
            return list_shader_object({name, bytes, header.version >= segments_version}, visitor, skipped);
        };
        const bool goes_on = object.class_id == shader
                                 ? !visitor.wants(name) || skipped.attempt(name, list_shader)
                                 : add_entry(visitor, {.name = name, .size = object.size, .in_order = true}, read);
        if (!goes_on) {
            return;
        }
    }
}

} // namespace preheat::container
