#pragma once
#include "compression.hpp"

#include <memory>

namespace preheat::container {

// The compressed blocks of a bundle, read as if their plain bytes were joined. Only a block that is read is unpacked.
class Blocks {
public:
    // `input` outlives this object. The first block lies at `start` in it, and each other follows the one before.
    Blocks(const Input& input, uint64_t start) : m_input(input), m_packed_end(start) {}

    void append(uint32_t plain_bytes, uint32_t packed_bytes, uint32_t flags);

    [[nodiscard]] uint64_t size() const { return m_size; }
    // If so, each read must start at or after the end of the one before.
    [[nodiscard]] bool in_order() const { return m_has_lzma || m_input.in_order(); }

    // The buffer lies within `size`.
    void read(uint64_t offset, std::span<char> buffer);

private:
    enum class Codec : uint8_t { none, lzma, lz4 };
    struct Block {
        uint64_t plain_start;
        uint64_t packed_start;
        uint32_t plain_bytes;
        uint32_t packed_bytes;
        Codec codec;
    };

    void read_block(const Block& block, size_t offset, std::span<char> buffer);
    void read_lz4(const Block& block, size_t offset, std::span<char> buffer);

    const Input& m_input;
    std::vector<Block> m_blocks;
    uint64_t m_size = 0;
    uint64_t m_packed_end;
    bool m_has_lzma = false;

    const Block* m_current = nullptr; // The block of `m_plain` or `m_lzma`.
    std::string m_packed;
    std::string m_plain;
    std::unique_ptr<LzmaReader> m_lzma;

    // A source that is in order cannot give a damaged block again for the next file in it.
    const Block* m_damaged = nullptr;
    std::string m_damage;
};

} // namespace preheat::container
