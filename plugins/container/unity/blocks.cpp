#include "blocks.hpp"

namespace preheat::container {
namespace {

constexpr uint32_t codec_mask = 0x3f;

} // namespace

void Blocks::append(uint32_t plain_bytes, uint32_t packed_bytes, uint32_t flags) {
    constexpr std::array codecs{Codec::none, Codec::lzma, Codec::lz4, Codec::lz4};
    const uint32_t method = flags & codec_mask;
    if (method >= codecs.size()) {
        throw_unsupported("it is a Unity bundle with the unknown compression method " + std::to_string(method));
    }
    if (codecs[method] == Codec::none && plain_bytes != packed_bytes) {
        throw_damaged("an uncompressed block");
    }
    if (plain_bytes != 0) {
        m_blocks.push_back({m_size, m_packed_end, plain_bytes, packed_bytes, codecs[method]});
    }
    m_size += plain_bytes;
    m_packed_end += packed_bytes;
    m_has_lzma = m_has_lzma || codecs[method] == Codec::lzma;
}

void Blocks::read(uint64_t offset, std::span<char> buffer) {
    while (!buffer.empty()) {
        const Block& block = *std::prev(std::ranges::upper_bound(m_blocks, offset, {}, &Block::plain_start));
        if (&block == m_damaged) {
            throw Unreadable{m_damage};
        }
        const auto offset_in_block = static_cast<size_t>(offset - block.plain_start);
        const size_t count = std::min<size_t>(buffer.size(), block.plain_bytes - offset_in_block);
        try {
            read_block(block, offset_in_block, buffer.first(count));
        } catch (const Unreadable& error) {
            m_damaged = &block;
            m_damage = error.what();
            throw;
        }
        offset += count;
        buffer = buffer.subspan(count);
    }
}

void Blocks::read_block(const Block& block, size_t offset, std::span<char> buffer) {
    switch (block.codec) {
    case Codec::none:
        m_input.read(block.packed_start + offset, buffer);
        break;
    case Codec::lz4:
        read_lz4(block, offset, buffer);
        break;
    case Codec::lzma:
        if (&block != m_current) {
            m_lzma = std::make_unique<LzmaReader>(m_input, block.packed_start, block.packed_bytes, block.plain_bytes);
            m_current = &block;
        }
        m_lzma->read(offset, buffer);
        break;
    }
}

void Blocks::read_lz4(const Block& block, size_t offset, std::span<char> buffer) {
    if (&block != m_current) {
        check_lz4_sizes(block.packed_bytes, block.plain_bytes);
        m_input.read(block.packed_start, block.packed_bytes, m_packed);
        if (buffer.size() == block.plain_bytes) {
            decompress_lz4(m_packed, buffer);
            return;
        }
        m_current = nullptr;
        m_plain.resize(block.plain_bytes);
        decompress_lz4(m_packed, m_plain);
        m_current = &block;
    }
    m_plain.copy(buffer.data(), buffer.size(), offset);
}

} // namespace preheat::container
