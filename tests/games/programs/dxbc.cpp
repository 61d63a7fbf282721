#include "dxbc.hpp"

#include <algorithm>
#include <fstream>
#include <iterator>

namespace games {
namespace {

uint32_t word_at(const std::string& bytes, size_t offset) {
    uint32_t word = 0;
    for (size_t index = 0; index < 4; ++index) {
        word |= uint32_t{static_cast<uint8_t>(bytes.at(offset + index))} << 8 * index;
    }
    return word;
}

// A count, a word that is not used here, and six words for each element, of which the first is the offset of its name.
std::vector<SignatureElement> read_signature(const std::string& chunk) {
    std::vector<SignatureElement> elements;
    for (size_t index = 0; index < word_at(chunk, 0); ++index) {
        const auto field = [&](size_t number) { return word_at(chunk, 8 + 24 * index + 4 * number); };
        elements.push_back({&chunk.at(field(0)), field(1), field(2), field(3), field(4), field(5) & 0xf});
    }
    return elements;
}

// The stage and version, the length in words, and the instructions.
bool has_loop(const std::string& code) {
    constexpr uint32_t loop = 48;
    constexpr uint32_t custom_data = 53;
    for (size_t offset = 8; offset < code.size();) {
        const uint32_t token = word_at(code, offset);
        const uint32_t opcode = token & 0x7ff;
        if (opcode == loop) {
            return true;
        }
        offset += 4 * std::max<size_t>(opcode == custom_data ? word_at(code, offset + 4) : token >> 24 & 0x7f, 1);
    }
    return false;
}

} // namespace

// After 28 bytes of header come the count of chunks and their offsets. A chunk is a tag, a size and its bytes.
Dxbc read_dxbc(const std::filesystem::path& file) {
    std::ifstream stream{file, std::ios::binary};
    Dxbc shader{.bytes = {std::istreambuf_iterator<char>{stream}, {}}};
    for (size_t index = 0; index < word_at(shader.bytes, 28); ++index) {
        const size_t offset = word_at(shader.bytes, 32 + 4 * index);
        const std::string tag = shader.bytes.substr(offset, 4);
        const std::string chunk = shader.bytes.substr(offset + 8, word_at(shader.bytes, offset + 4));
        if (tag == "ISGN") {
            shader.inputs = read_signature(chunk);
        } else if (tag == "OSGN") {
            shader.outputs = read_signature(chunk);
        } else if (tag == "SHDR" || tag == "SHEX") {
            shader.stage = static_cast<Dxbc::Stage>(std::min(word_at(chunk, 0) >> 16, 2U));
            shader.has_loop = has_loop(chunk);
        }
    }
    return shader;
}

bool can_be_paired(const Dxbc& vertex, const Dxbc& pixel) {
    return std::ranges::all_of(pixel.inputs, [&](const SignatureElement& input) {
        return input.system_value != 0 || std::ranges::any_of(vertex.outputs, [&](const SignatureElement& output) {
                   return output.semantic == input.semantic && output.semantic_index == input.semantic_index &&
                          output.register_index == input.register_index && (input.mask & ~output.mask) == 0;
               });
    });
}

} // namespace games
