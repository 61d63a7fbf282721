// A shader cache, baked into a pack or written during play:
//   "GDSC", u32 version, u32 count, and for each variant: u32 size, which may be 0, and that many bytes
#include "shader_cache.hpp"

#include "byte_reader.hpp"
#include "smolv.hpp"
#include "variant.hpp"

#include <zstd.h>

namespace preheat::container {
namespace {

constexpr std::string_view magic = "GDSC";
constexpr uint32_t oldest_version = 2;
constexpr uint32_t newest_version = 4;
constexpr size_t header_bytes = 12;
constexpr uint32_t max_variant_bytes = 64 << 20;
constexpr uint32_t max_stage_bytes = 16 << 20;

std::string module_of(const StoredStage& stage) {
    std::string unpacked;
    if (stage.bytes_after_zstd) {
        check_limit("its stage", *stage.bytes_after_zstd, max_stage_bytes);
        unpacked.resize(*stage.bytes_after_zstd);
        if (ZSTD_decompress(unpacked.data(), unpacked.size(), stage.bytes.data(), stage.bytes.size()) !=
            unpacked.size()) {
            throw_damaged("its zstd frame");
        }
    }
    const std::string_view code = stage.bytes_after_zstd ? unpacked : stage.bytes;
    return stage.is_smolv ? decode_smolv(code) : std::string{code};
}

bool add_variant(const std::string& folder, std::string_view bytes, const PackVisitor& visitor) {
    const Variant variant = read_variant(bytes);
    std::vector<std::string> names;
    for (const StoredStage& stage : variant.stages) {
        names.push_back(folder + "/" + stage.name + ".spv");
        if (!visitor.add_bytes(names.back(), module_of(stage))) {
            return false;
        }
    }
    visitor.hint(names, variant.layout ? &*variant.layout : nullptr);
    return true;
}

} // namespace

bool is_shader_cache(std::string_view name, std::string_view head) {
    if (!head.starts_with(magic) || name.ends_with(".d3d12.cache") || name.ends_with(".metal.cache")) {
        return false;
    }
    if (name.ends_with(".vulkan.cache")) {
        return true;
    }
    // A compiled script has the same magic. Here the first variant that is not empty decides.
    const size_t first_size = head.find_first_not_of('\0', header_bytes) / 4 * 4;
    return first_size < head.size() && starts_like_variant(head.substr(std::min(first_size + 4, head.size())));
}

void list_shader_cache(const Input& input, const PackVisitor& visitor, SkippedParts& skipped) {
    ByteReader header{input.head(), "this Godot shader cache"};
    header.skip(magic.size());
    if (const uint32_t version = header.u32(); version < oldest_version || version > newest_version) {
        throw_unknown_version("a Godot shader cache", version, oldest_version, newest_version);
    }
    const uint32_t count = header.u32();
    uint64_t position = header_bytes;
    for (uint32_t index = 0; index != count; ++index) {
        const uint32_t size = ByteReader{input.read(position, 4), "the size of a variant"}.u32();
        const uint64_t start = position + 4;
        position = start + size;
        const std::string folder = "variant_" + std::to_string(index);
        if (size == 0 || !visitor.wants(folder)) {
            continue;
        }
        check_limit("a variant in this Godot shader cache", size, max_variant_bytes);
        const std::string bytes = input.read(start, size);
        if (!skipped.attempt(folder, [&] { return add_variant(folder, bytes, visitor); })) {
            return;
        }
    }
}

} // namespace preheat::container
