// SPIR-V does not state its length. A module ends where its instructions stop following the logical layout.
#include "find.hpp"

#include "text.hpp"

#include <spirv/unified1/spirv.h>

#include <algorithm>
#include <cstring>

namespace preheat::translator {
namespace {

constexpr size_t word_bytes = sizeof(uint32_t);
constexpr size_t signature_bytes = (header_words + 1) * word_bytes; // With the first instruction's first word.
constexpr size_t none = std::string_view::npos;

constexpr uint32_t swapped(uint32_t word) {
    return word << 24 | (word & 0xff00) << 8 | (word >> 8 & 0xff00) | word >> 24;
}

constexpr uint32_t first_word(SpvOp opcode, uint32_t word_count) {
    return word_count << SpvWordCountShift | opcode;
}

// Words at any alignment, in the byte order of the first.
class WordView {
public:
    explicit WordView(std::string_view bytes) : m_bytes(bytes), m_swapped(size() != 0 && raw(0) != SpvMagicNumber) {}

    [[nodiscard]] size_t size() const { return m_bytes.size() / word_bytes; }
    [[nodiscard]] bool is_swapped() const { return m_swapped; }
    uint32_t operator[](size_t index) const { return m_swapped ? swapped(raw(index)) : raw(index); }

private:
    [[nodiscard]] uint32_t raw(size_t index) const {
        uint32_t word = 0;
        std::memcpy(&word, m_bytes.data() + index * word_bytes, word_bytes);
        return word;
    }

    std::string_view m_bytes;
    bool m_swapped;
};

bool starts_with_signature(std::string_view bytes) {
    const WordView words{bytes};
    return bytes.size() >= signature_bytes && words[0] == SpvMagicNumber && (words[1] & 0xffff00ff) == 0x00010000 &&
           words[3] != 0 && words[4] == 0 && words[5] == first_word(SpvOpCapability, 2);
}

constexpr size_t block_bytes = 256;
constexpr size_t reach_bytes = block_bytes + 16; // A magic number that starts in a block ends in the next vector.

// At any offset and in either order, the magic number puts two of the bytes 0x02, 0x03 and 0x23 into one aligned
// pair. That is the cheaper test, and one block of noise in 30 passes it.
bool may_hold_pair(const char* block) {
    uint16_t found = 0;
#pragma GCC unroll 17
    for (size_t i = 0; i != reach_bytes / sizeof found; ++i) {
        uint16_t pair = 0;
        std::memcpy(&pair, block + i * sizeof pair, sizeof pair);
        found |= (pair | 0x2121) == 0x2323 ? UINT16_MAX : 0;
    }
    return found != 0;
}

// The magic number's outer bytes have one sum in both orders, and so have its inner ones. With its fixed length and
// no branch, compilers turn this loop into vector code.
bool may_hold_magic(const char* block) {
    uint8_t least = UINT8_MAX;
    for (size_t i = 0; i != block_bytes; ++i) {
        const auto outer = static_cast<uint8_t>(block[i] + block[i + 3] - (0x07 + 0x03));
        const auto inner = static_cast<uint8_t>(block[i + 1] + block[i + 2] - (0x23 + 0x02));
        const auto misfit = static_cast<uint8_t>(outer | inner);
        least = misfit < least ? misfit : least;
    }
    return least == 0;
}

size_t next_signature(std::string_view bytes, size_t from) {
    for (; from + signature_bytes <= bytes.size(); from += block_bytes) {
        const bool is_whole = from + reach_bytes <= bytes.size();
        if (is_whole && !(may_hold_pair(&bytes[from]) && may_hold_magic(&bytes[from]))) {
            continue;
        }
        for (size_t at = from; at != std::min(from + block_bytes, bytes.size()); ++at) {
            if ((bytes[at] == 0x03 || bytes[at] == 0x07) && starts_with_signature(bytes.substr(at))) {
                return at;
            }
        }
    }
    return none;
}

preheat_stage_kind stage_of(uint32_t model) {
    switch (model) {
    case SpvExecutionModelVertex:
        return PREHEAT_STAGE_VERTEX;
    case SpvExecutionModelTessellationControl:
        return PREHEAT_STAGE_TESS_CONTROL;
    case SpvExecutionModelTessellationEvaluation:
        return PREHEAT_STAGE_TESS_EVALUATION;
    case SpvExecutionModelGeometry:
        return PREHEAT_STAGE_GEOMETRY;
    case SpvExecutionModelFragment:
        return PREHEAT_STAGE_FRAGMENT;
    case SpvExecutionModelGLCompute:
        return PREHEAT_STAGE_COMPUTE;
    case SpvExecutionModelTaskNV:
    case SpvExecutionModelTaskEXT:
        return PREHEAT_STAGE_TASK;
    case SpvExecutionModelMeshNV:
    case SpvExecutionModelMeshEXT:
        return PREHEAT_STAGE_MESH;
    case SpvExecutionModelRayGenerationKHR:
        return PREHEAT_STAGE_RAY_GENERATION;
    case SpvExecutionModelIntersectionKHR:
        return PREHEAT_STAGE_INTERSECTION;
    case SpvExecutionModelAnyHitKHR:
        return PREHEAT_STAGE_ANY_HIT;
    case SpvExecutionModelClosestHitKHR:
        return PREHEAT_STAGE_CLOSEST_HIT;
    case SpvExecutionModelMissKHR:
        return PREHEAT_STAGE_MISS;
    case SpvExecutionModelCallableKHR:
        return PREHEAT_STAGE_CALLABLE;
    default:
        return PREHEAT_STAGE_UNKNOWN;
    }
}

enum class Section { capabilities, declarations, function, after_function, outside };

// The section that the module is in after the instruction that starts with `word`.
Section section_after(Section section, uint32_t word) {
    const uint32_t opcode = word & SpvOpCodeMask;
    const uint32_t word_count = word >> SpvWordCountShift;
    const auto only_if = [](bool allowed, Section next) { return allowed ? next : Section::outside; };
    switch (opcode) {
    case SpvOpCapability:
    case SpvOpExtension:
    case SpvOpExtInstImport:
        return only_if(section == Section::capabilities && word_count >= 2, section);
    case SpvOpMemoryModel:
        return only_if(section == Section::capabilities && word_count == 3, Section::declarations);
    case SpvOpEntryPoint:
        return only_if(section == Section::declarations && word_count >= 4, section);
    case SpvOpFunction:
        return only_if((section == Section::declarations || section == Section::after_function) && word_count == 5,
                       Section::function);
    case SpvOpFunctionEnd:
        return only_if(section == Section::function && word_count == 1, Section::after_function);
    case SpvOpLine:
        return only_if(word_count == 4, section);
    case SpvOpNoLine:
        return only_if(word_count == 1, section);
    case SpvOpExtInst:
        return only_if(word_count >= 5, section);
    default:
        return only_if(word_count != 0 && (section == Section::declarations || section == Section::function), section);
    }
}

struct Extent {
    size_t module_bytes = 0; // 0 if no function is complete.
    size_t walked_bytes = 0;
    bool ran_out = false; // More bytes could change the result.
    std::optional<preheat_stage_kind> stage;
};

Extent measure(std::string_view bytes) {
    const WordView words{bytes};
    Extent extent{.ran_out = true};
    Section section = Section::capabilities;
    size_t at = header_words;
    while (at < words.size()) {
        const uint32_t opcode = words[at] & SpvOpCodeMask;
        const size_t end = at + (words[at] >> SpvWordCountShift);
        section = section_after(section, words[at]);
        // A non-semantic instruction may follow the last function. Its ids tell it from chance bytes.
        const bool is_chance = section == Section::after_function && opcode == SpvOpExtInst && at + 3 < words.size() &&
                               (words[at + 2] == 0 || std::max(words[at + 2], words[at + 3]) >= words[3]);
        if (section == Section::outside || is_chance) {
            extent.ran_out = false;
            break;
        }
        if (end > words.size()) {
            break;
        }
        if (opcode == SpvOpEntryPoint && !extent.stage) {
            extent.stage = stage_of(words[at + 1]);
        }
        if (section == Section::after_function) {
            extent.module_bytes = end * word_bytes;
        }
        at = end;
    }
    extent.walked_bytes = at * word_bytes;
    return extent;
}

void report(const Finds& finds, uint64_t offset, const Extent& extent, std::string_view module) {
    const preheat_stage_kind stage = extent.stage.value_or(PREHEAT_STAGE_UNKNOWN);
    if (WordView{module}.is_swapped()) {
        finds.add(offset, "spirv", stage, bytes_in(words_of(module)));
    } else {
        finds.add(offset, "spirv", stage, module);
    }
}

} // namespace

bool starts_with_magic(std::string_view bytes) {
    return bytes.size() >= word_bytes && WordView{bytes}[0] == SpvMagicNumber;
}

Words words_of(std::string_view module) {
    const WordView view{module};
    Words words(view.size());
    for (size_t i = 0; i != words.size(); ++i) {
        words[i] = view[i];
    }
    return words;
}

Status find_modules(const preheat_file_piece& piece, const Finds& finds, uint64_t& resume) {
    const std::string_view bytes = view(piece.bytes);
    const bool claims_to_be_module =
        piece.offset == 0 && starts_with_magic(bytes) && lower_case(piece.name).ends_with(".spv");
    // A signature may lie across the end of the piece.
    const size_t settled_bytes = bytes.size() - std::min(bytes.size(), signature_bytes - 1);
    size_t start = claims_to_be_module ? 0 : next_signature(bytes, 0);
    while (start != none) {
        // No module holds a signature. So a cut one cannot swallow the next, and no byte is walked twice.
        const size_t next = next_signature(bytes, start + word_bytes);
        const std::string_view room = bytes.substr(start, next - start);
        const Extent extent = measure(room);
        const bool is_damaged_file = extent.module_bytes == 0 && piece.offset + start == 0;
        const bool takes_all = is_damaged_file && claims_to_be_module;
        if ((takes_all ? room.size() : extent.walked_bytes) > max_module_bytes) {
            return failure("at byte " + std::to_string(piece.offset + start) + ": " + module_too_large);
        }
        const bool may_change = extent.ran_out || takes_all || start + extent.walked_bytes > settled_bytes;
        if (may_change && next == none && piece.ends_file == 0) {
            resume = piece.offset + start;
            return {};
        }
        if (is_damaged_file) {
            // Its translation fails, which names it.
            report(finds, 0, extent, takes_all ? room : room.substr(0, extent.walked_bytes));
        } else if (extent.module_bytes != 0) {
            report(finds, piece.offset + start, extent, room.substr(0, extent.module_bytes));
        }
        start = next;
    }
    resume = piece.ends_file != 0 ? PREHEAT_FIND_DONE : piece.offset + settled_bytes;
    return {};
}

} // namespace preheat::translator
