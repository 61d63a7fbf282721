// Up to Godot 4.4:
//   "GSBD", u32 version, u32 size of the header; in version 5, 4 unused bytes
//   the description
//   for each stage: u32 stage, u32 size of the SMOL-V, u32 size of the zstd frame (0: none), the bytes, padding to 4
// From Godot 4.5:
//   "GRSC", u32 version, "SPVC", u32 version of that format, u32 count of stages
//   the description, and a u32 for each stage
//   for each stage: u32 stage, u32 size, u32 flags, u32 size after zstd, the bytes, padding to 4
// The description:
//   a header, as `HeaderShape` describes it; the name, padded to 4 bytes
//   for each set: u32 count, and for each binding five u32: type, binding, stages, length, writable
//   16 bytes for each specialisation constant
#include "variant.hpp"

#include "byte_reader.hpp"

namespace preheat::container {
namespace {

constexpr const char* what = "it";
constexpr std::string_view older_magic = "GSBD";
constexpr std::string_view newer_magic = "GRSC";
constexpr uint32_t zstd_flag = 1;
constexpr uint32_t smolv_flag = 0x10000;
constexpr uint32_t max_stages = 32;

struct Stage {
    const char* name;
    uint32_t vulkan_flag;
};
// In the order of Godot's enum.
constexpr std::array<Stage, 5> stages{
    {{"vertex", 0x1}, {"fragment", 0x10}, {"tess-control", 0x2}, {"tess-evaluation", 0x4}, {"compute", 0x20}}};

struct BindingType {
    uint32_t godot;
    uint32_t vulkan;
    bool length_is_count; // Else Godot declares one descriptor, and a buffer's length is in bytes.
};
constexpr std::array<BindingType, 11> binding_types{{
    {0, 0, true},   // VK_DESCRIPTOR_TYPE_SAMPLER
    {1, 1, true},   // VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER
    {2, 2, true},   // VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE
    {3, 3, true},   // VK_DESCRIPTOR_TYPE_STORAGE_IMAGE
    {4, 4, true},   // VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER
    {6, 5, false},  // VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER
    {7, 6, false},  // VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER
    {8, 7, false},  // VK_DESCRIPTOR_TYPE_STORAGE_BUFFER
    {9, 10, false}, // VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT
    {10, 8, false}, // VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC
    {11, 9, false}, // VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC
}};

// Every header has the count of constants, and later five u32 in a row: the count of sets, the size and the stages of
// the push constants, the count of stages, and the length of the name.
struct HeaderShape {
    size_t size;
    size_t constants_offset;
    size_t sets_offset;
    bool has_vulkan_stage_flags; // For the push constants.
};
constexpr HeaderShape godot_4_0{48, 8, 28, true};
constexpr HeaderShape godot_4_3{56, 12, 32, true};
constexpr HeaderShape godot_4_5{56, 12, 36, false};
constexpr HeaderShape godot_4_6{64, 12, 40, false};

class VariantReader {
public:
    explicit VariantReader(const ByteReader& reader) : m_reader(reader) {}

    Variant read_older(const HeaderShape& shape) {
        for (uint32_t left = read_description(shape); left != 0; --left) {
            const uint32_t stage = m_reader.u32();
            const uint32_t smolv_bytes = m_reader.u32();
            const uint32_t zstd_bytes = m_reader.u32();
            const bool is_compressed = zstd_bytes != 0;
            add_stage(stage, is_compressed ? zstd_bytes : smolv_bytes,
                      is_compressed ? std::optional{smolv_bytes} : std::nullopt, true);
        }
        return finish();
    }

    Variant read_newer(const HeaderShape& shape, uint32_t stage_count) {
        m_reader.require(read_description(shape) == stage_count);
        m_reader.skip(uint64_t{stage_count} * 4);
        for (uint32_t left = stage_count; left != 0; --left) {
            const uint32_t stage = m_reader.u32();
            const uint32_t size = m_reader.u32();
            const uint32_t flags = m_reader.u32();
            const uint32_t bytes_after_zstd = m_reader.u32();
            add_stage(stage, size, (flags & zstd_flag) != 0 ? std::optional{bytes_after_zstd} : std::nullopt,
                      (flags & smolv_flag) != 0);
        }
        return finish();
    }

private:
    // Returns the count of stages.
    uint32_t read_description(const HeaderShape& shape) {
        ByteReader header{m_reader.bytes(shape.size), what};
        header.skip(shape.constants_offset);
        const uint32_t constant_count = header.u32();
        header.skip(shape.sets_offset - header.position());
        m_layout.set_count = header.u32();
        m_layout.push_constant_bytes = header.u32();
        m_layout.push_constant_stages = shape.has_vulkan_stage_flags ? header.u32() : vulkan_flags(header.u32());
        const uint32_t stage_count = header.u32();
        m_reader.require(stage_count != 0 && stage_count <= max_stages);
        m_reader.skip(header.u32());
        m_reader.align(4);
        for (uint32_t set = 0; set != m_layout.set_count; ++set) {
            for (uint32_t left = m_reader.count(20); left != 0; --left) {
                read_binding(set);
            }
        }
        m_reader.skip(uint64_t{constant_count} * 16);
        return stage_count;
    }

    void read_binding(uint32_t set) {
        const auto type = std::ranges::find(binding_types, m_reader.u32(), &BindingType::godot);
        const uint32_t binding = m_reader.u32();
        const uint32_t stage_flags = vulkan_flags(m_reader.u32());
        const uint32_t length = m_reader.u32();
        m_reader.skip(4);
        if (type == binding_types.end()) {
            m_layout_is_known = false;
        } else {
            m_layout.bindings.push_back({set, binding, type->vulkan, type->length_is_count ? length : 1, stage_flags});
        }
    }

    uint32_t vulkan_flags(uint32_t godot_flags) {
        m_layout_is_known = m_layout_is_known && godot_flags >> stages.size() == 0;
        uint32_t flags = 0;
        for (size_t stage = 0; stage != stages.size(); ++stage) {
            flags |= (godot_flags >> stage & 1) != 0 ? stages[stage].vulkan_flag : 0;
        }
        return flags;
    }

    void add_stage(uint32_t stage, uint32_t size, std::optional<uint32_t> bytes_after_zstd, bool is_smolv) {
        std::string name = stage < stages.size() ? stages[stage].name : "stage-" + std::to_string(stage);
        m_reader.require(std::ranges::find(m_stages, name, &StoredStage::name) == m_stages.end());
        m_stages.push_back({std::move(name), m_reader.bytes(size), bytes_after_zstd, is_smolv});
        m_reader.align(4);
    }

    Variant finish() {
        m_reader.require(m_reader.remaining() == 0);
        return {std::move(m_stages), m_layout_is_known ? std::optional{std::move(m_layout)} : std::nullopt};
    }

    ByteReader m_reader;
    std::vector<StoredStage> m_stages;
    PackVisitor::Layout m_layout;
    bool m_layout_is_known = true;
};

Variant read_older_variant(ByteReader& reader) {
    const uint32_t version = reader.u32();
    if (version < 3 || version > 5) {
        throw_unknown_version("a GSBD shader", version, 3, 5);
    }
    const HeaderShape& shape = version == 3 ? godot_4_0 : godot_4_3;
    reader.require(reader.u32() == shape.size);
    reader.skip(version == 5 ? 4 : 0);
    return VariantReader{reader}.read_older(shape);
}

Variant read_newer_variant(ByteReader& reader) {
    if (const uint32_t version = reader.u32(); version != 2) {
        throw_unknown_version("a GRSC shader", version, 2, 2);
    }
    if (reader.bytes(4) != "SPVC") {
        throw_unsupported("it is not for Vulkan");
    }
    if (const uint32_t version = reader.u32(); version != 1) {
        throw_unknown_version("an SPVC shader", version, 1, 1);
    }
    const uint32_t stage_count = reader.u32();
    // Godot 4.6 has a longer header under the same version. Only the right shape ends where the variant ends.
    for (const HeaderShape& shape : {godot_4_6, godot_4_5}) {
        try {
            return VariantReader{reader}.read_newer(shape, stage_count);
        } catch (const Unreadable&) {
            continue;
        }
    }
    throw Unreadable{"it is damaged, or from a version of Godot after 4.6"};
}

} // namespace

bool starts_like_variant(std::string_view bytes) {
    return bytes.starts_with(older_magic) || bytes.starts_with(newer_magic);
}

Variant read_variant(std::string_view bytes) {
    ByteReader reader{bytes, what};
    reader.require(starts_like_variant(bytes));
    return reader.bytes(4) == older_magic ? read_older_variant(reader) : read_newer_variant(reader);
}

} // namespace preheat::container
