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
    [[nodiscard]] ByteView tokens() const { return m_tokens; }
    // For each token: `mask` if it stands for an id, else 0.
    [[nodiscard]] std::array<uint32_t, 256> id_masks(uint32_t mask) const;
    // Writes size() words.
    void expand(void* words) const;

    // What each token does, as masks: branches would be mispredicted too often.
    struct Rules {
        std::array<uint32_t, 256> value{};
        std::array<uint32_t, 256> relative_mask{};
        std::array<uint32_t, 256> subject_mask{};
        std::array<uint32_t, 256> taken_mask{};
        std::array<size_t, 256> taken_bytes{};
        std::array<bool, 256> is_id{};
    };

private:
    Rules m_rules;
    ByteView m_tokens;
    ByteView m_taken;
};

} // namespace preheat::translate
