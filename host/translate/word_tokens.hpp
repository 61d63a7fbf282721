// SPIR-V words at about one byte each, in a form in which like code gives like bytes, so that zstd does well on it.
// In the terms of packing.hpp:
//
//   numbers   the dictionary: up to 200 frequent words, each doubled, plus 1 if it is an id
//   string    one token for each word
//   string    the bytes that tokens take, little-endian, and 4 bytes of padding
//
// Tokens count from the latest subject, which starts at 0. Sums wrap around at 32 bits.
//
//   0 to 23     a subject: the latest + token - 7       50, 51   an id in 2 or 4 bytes
//   24 to 47    an id: the latest + token - 41          52 to 55 a literal in 1, 2, 3 or 4 bytes
//   48          a subject: the latest + 1 byte - 128    56 on    the dictionary's words
//   49          a subject: the latest + 4 bytes
#pragma once
#include "host/base/packing.hpp"
#include "host/translate/word_roles.hpp"

namespace preheat::translate {

void write_tokens(Packer& packer, std::span<const uint32_t> words, std::span<const Role> roles);

// Points into what it reads. Throws an Error where that is damaged.
class Tokens {
public:
    explicit Tokens(Unpacker& unpacker);

    [[nodiscard]] size_t size() const { return m_tokens.size(); }
    // All ones for an id, else 0.
    [[nodiscard]] uint32_t id_mask(size_t index) const { return m_id_masks[static_cast<uint8_t>(m_tokens[index])]; }
    // Writes size() words.
    void expand(void* words) const;

    // What a token does, as masks: a branch for each would be mispredicted too often.
    struct Rule {
        uint32_t value = 0;
        uint32_t taken_mask = 0;
        int16_t relative_mask = 0;
        int16_t subject_mask = 0;
        uint32_t taken_bytes = 0;
    };

private:
    std::array<Rule, 256> m_rules;
    std::array<uint32_t, 256> m_id_masks{};
    ByteView m_tokens;
    ByteView m_taken;
};

} // namespace preheat::translate
