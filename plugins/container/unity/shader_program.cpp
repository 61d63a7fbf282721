// A program:
//   u32 version, u32 kind, four u32 of statistics
//   a list of keywords: u32 count, and for each u32 length and the text, padded to 4 bytes
//   a second such list, from Unity 2019.1 to 2021.1
//   u32 size, and the code, which may be empty
// From Unity 2021.2 the table of programs also names records of parameters. Nothing in the segment marks them: they
// start with the same version, and have a count in the place of the kind.
//
// Direct3D's code is a short prefix and a DXBC container. Vulkan's is u32 flags, then for each stage u32 offset from
// the code's start and u32 size, and the modules as SMOL-V.
#include "shader_program.hpp"

#include "byte_reader.hpp"
#include "smolv.hpp"

namespace preheat::container {
namespace {

constexpr uint32_t oldest_version = 201608170;
constexpr uint32_t local_keywords_version = 201806140;
constexpr uint32_t newest_version = 202012090;

// What tells one platform's programs from records of parameters.
struct CodeKind {
    uint32_t first;
    uint32_t last;
    std::string_view magic;
};
constexpr CodeKind direct3d{13, 22, "DXBC"};
constexpr CodeKind vulkan{25, 25, smolv_magic};

constexpr std::array vulkan_stages{"vertex", "fragment", "tess-control", "tess-evaluation", "geometry", "ray-tracing"};

void skip_keywords(ByteReader& reader) {
    for (uint32_t left = reader.count(4); left != 0; --left) {
        reader.skip(reader.u32());
        reader.align(4);
    }
}

// Empty if the record holds no code of that kind.
std::string_view code_of(std::string_view program, const CodeKind& wanted) {
    ByteReader reader{program, "its header"};
    const uint32_t version = reader.u32();
    if (version < oldest_version || version > newest_version) {
        throw_unknown_version("a Unity shader program", version, oldest_version, newest_version);
    }
    if (const uint32_t kind = reader.u32(); kind < wanted.first || kind > wanted.last) {
        return {};
    }
    try {
        reader.skip(16);
        skip_keywords(reader);
        if (version >= local_keywords_version && version < newest_version) {
            skip_keywords(reader);
        }
        return reader.bytes(reader.u32());
    } catch (const Unreadable&) {
        if (program.find(wanted.magic) != std::string_view::npos) {
            throw;
        }
        return {};
    }
}

} // namespace

bool add_vulkan_program(const std::string& folder, std::string_view program, const PackVisitor& visitor) {
    const std::string_view code = code_of(program, vulkan);
    if (code.empty()) {
        return true;
    }
    constexpr const char* what = "its table of stages";
    ByteReader reader{code, what};
    reader.skip(4);
    std::vector<std::string> names;
    size_t first_module = code.size();
    // Older engines have fewer stages, so the table ends where the first module starts.
    for (size_t stage = 0; stage != vulkan_stages.size() && reader.position() < first_module; ++stage) {
        const uint32_t offset = reader.u32();
        const uint32_t size = reader.u32();
        if (size == 0) {
            continue;
        }
        const std::string_view stored = part_of(code, offset, size, what);
        first_module = std::min<size_t>(first_module, offset);
        names.push_back(folder + "/" + vulkan_stages[stage] + ".spv");
        if (!visitor.add_bytes(names.back(),
                               stored.starts_with(spirv_magic) ? std::string{stored} : decode_smolv(stored))) {
            return false;
        }
    }
    if (!names.empty()) {
        visitor.hint(names);
    }
    return true;
}

bool add_direct3d_program(const std::string& folder, std::string_view program, const PackVisitor& visitor) {
    const std::string_view code = code_of(program, direct3d);
    if (code.empty()) {
        return true;
    }
    const size_t start = code.find(direct3d.magic);
    if (start == std::string_view::npos) {
        throw Unreadable{"its code is not DXBC"};
    }
    return visitor.add_bytes(folder + "/code.dxbc", code.substr(start));
}

} // namespace preheat::container
