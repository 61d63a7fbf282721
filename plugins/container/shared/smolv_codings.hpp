// What SMOL-V knows about each opcode. These are constants of the format, so they stay even where they misdescribe
// an instruction.
#pragma once
#include <cstdint>

namespace preheat::container {

// An instruction's operands are stored in this order.
struct OperandCoding {
    bool has_type = false;      // A variable-length number.
    bool has_result = false;    // The difference to the previous result.
    uint8_t relative_ids = 0;   // At most this many, each as its distance back from the latest result.
    bool rest_is_short = false; // The others are variable-length numbers, and else whole words.
};

OperandCoding operand_coding(uint32_t opcode, uint32_t smolv_version);

// The most frequent opcodes have changed places with rare ones below 16.
uint32_t unswapped_opcode(uint32_t stored);

} // namespace preheat::container
