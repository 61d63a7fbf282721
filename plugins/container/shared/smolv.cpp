// SMOL-V is a lossless, shorter coding of SPIR-V.
//   header: "LOMS"; SPIR-V's version, with SMOL-V's own in the top byte; generator; id bound; schema; decoded size
//   instruction: one variable-length number with the opcode and the word count, then the operands
// A variable-length number has 7 bits in each byte, the lowest first. A signed one has its sign in the lowest bit.
// Version 0 is read in the form that Unity wrote up to 2020: most differences have no sign, and member decorations do
// not come in runs.
#include "smolv.hpp"

#include "byte_reader.hpp"
#include "smolv_codings.hpp"

#include <spirv/unified1/spirv.h>

namespace preheat::container {
namespace {

constexpr const char* what = "its SMOL-V";
constexpr size_t max_module_bytes = 32 << 20;
// Nothing expands more than a member decoration without operands, from 2 bytes to 16.
constexpr uint64_t max_expansion = 8;
// OpVectorShuffle with at most four components, which share one byte. SPIR-V does not use this number.
constexpr uint32_t short_shuffle = 13;

// The stored word count leaves out this many.
uint32_t least_words(uint32_t opcode) {
    switch (opcode) {
    case SpvOpVectorShuffle:
        return 5;
    case SpvOpLoad:
    case SpvOpAccessChain:
        return 4;
    case SpvOpDecorate:
        return 3;
    default:
        return 1;
    }
}

bool has_signed_ids_in_version_0(uint32_t opcode) {
    return opcode == SpvOpControlBarrier || opcode == SpvOpMemoryBarrier || opcode == SpvOpMemoryNamedBarrier ||
           (opcode >= SpvOpLoopMerge && opcode <= SpvOpBranchConditional);
}

class Decoder {
public:
    explicit Decoder(std::string_view smolv) : m_reader(smolv, what) {}

    std::string run() {
        decode_header();
        while (m_reader.remaining() != 0) {
            decode_instruction();
        }
        m_reader.require(m_written == m_module.size());
        return std::move(m_module);
    }

private:
    void decode_header() {
        m_reader.require(m_reader.bytes(4) == smolv_magic);
        const uint32_t versions = m_reader.u32();
        m_version = versions >> 24;
        if (m_version > 1) {
            throw_unknown_version("SMOL-V", m_version, 0, 1);
        }
        const std::array<uint32_t, 5> header{SpvMagicNumber, versions & 0xffffff, m_reader.u32(), m_reader.u32(),
                                             m_reader.u32()};
        const uint32_t size = m_reader.u32();
        m_reader.require(size % 4 == 0 && size <= sizeof header + m_reader.remaining() * max_expansion);
        check_limit("its module", size, max_module_bytes);
        m_module.resize(size);
        for (const uint32_t word : header) {
            put(word);
        }
    }

    void decode_instruction() {
        // From the lowest: 4 bits of the opcode, 4 of the count, the other 12 of the opcode, the other 12 of the count.
        const uint32_t mixed = number();
        const uint32_t stored_opcode = unswapped_opcode((mixed & 0xf) | (mixed >> 4 & 0xfff0));
        const uint32_t opcode = stored_opcode == short_shuffle ? uint32_t{SpvOpVectorShuffle} : stored_opcode;
        const uint32_t word_count = ((mixed >> 4 & 0xf) | (mixed >> 16 & 0xfff0)) + least_words(opcode);
        if (opcode == SpvOpMemberDecorate && m_version != 0) {
            decode_member_decorations();
            return;
        }
        const size_t end = m_written + size_t{word_count} * 4;
        put_first_word(opcode, word_count);

        const OperandCoding coding = operand_coding(opcode, m_version);
        if (coding.has_type) {
            put(number());
        }
        if (coding.has_result) {
            m_result += signed_number();
            put(m_result);
        }
        if (opcode == SpvOpDecorate || opcode == SpvOpMemberDecorate) {
            put(next_decorated_id());
        }
        m_reader.require(m_written <= end);

        const bool ids_are_signed = m_version != 0 || has_signed_ids_in_version_0(opcode);
        for (uint32_t i = 0; i != coding.relative_ids && m_written != end; ++i) {
            put(m_result - (ids_are_signed ? signed_number() : number()));
        }
        if (stored_opcode == short_shuffle) {
            m_reader.require(word_count <= 9);
            for (uint32_t components = m_reader.u8(); m_written != end; components <<= 2) {
                put(components >> 6 & 3);
            }
        }
        while (m_written != end) {
            put(coding.rest_is_short ? number() : m_reader.u32());
        }
    }

    // A run of them for one struct. The member's index and its offset each count from the previous one.
    void decode_member_decorations() {
        const uint32_t target = next_decorated_id();
        uint32_t member = 0;
        uint32_t offset = 0;
        for (uint32_t left = m_reader.u8(); left != 0; --left) {
            member += number();
            const uint32_t decoration = number();
            const uint32_t operands = operand_count(decoration);
            put_first_word(SpvOpMemberDecorate, uint64_t{operands} + 4);
            put(target);
            put(member);
            put(decoration);
            for (uint32_t i = 0; i != operands; ++i) {
                if (decoration == SpvDecorationOffset) {
                    offset += number();
                    put(offset);
                } else {
                    put(number());
                }
            }
        }
    }

    uint32_t operand_count(uint32_t decoration) {
        if (decoration == SpvDecorationRelaxedPrecision ||
            (decoration >= SpvDecorationBlock && decoration <= SpvDecorationColMajor)) {
            return 0;
        }
        return decoration >= SpvDecorationStream && decoration <= SpvDecorationXfbStride ? 1 : number();
    }

    uint32_t next_decorated_id() {
        m_decorated_id += m_version == 0 ? number() : signed_number();
        return m_decorated_id;
    }

    uint32_t number() {
        uint32_t value = 0;
        for (uint32_t shift = 0; shift < 32; shift += 7) {
            const uint32_t byte = m_reader.u8();
            value |= (byte & 0x7f) << shift;
            if (byte < 0x80) {
                return value;
            }
        }
        throw_damaged(what);
    }

    // In two's complement.
    uint32_t signed_number() {
        const uint32_t value = number();
        return (value & 1) != 0 ? ~(value >> 1) : value >> 1;
    }

    void put_first_word(uint32_t opcode, uint64_t word_count) {
        m_reader.require(word_count <= 0xffff);
        put(static_cast<uint32_t>(word_count) << SpvWordCountShift | opcode);
    }

    void put(uint32_t word) {
        m_reader.require(m_written != m_module.size());
        const std::array bytes{static_cast<char>(word), static_cast<char>(word >> 8), static_cast<char>(word >> 16),
                               static_cast<char>(word >> 24)};
        std::copy(bytes.begin(), bytes.end(), m_module.data() + m_written);
        m_written += bytes.size();
    }

    ByteReader m_reader;
    uint32_t m_version = 0;
    uint32_t m_result = 0;
    uint32_t m_decorated_id = 0;
    std::string m_module;
    size_t m_written = 0;
};

} // namespace

std::string decode_smolv(std::string_view smolv) {
    return Decoder{smolv}.run();
}

} // namespace preheat::container
