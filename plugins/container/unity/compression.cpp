#include "compression.hpp"

#include "byte_reader.hpp"

#include <lz4.h>

namespace preheat::container {
namespace {

constexpr const char* lz4_block = "an LZ4 block";
constexpr uint64_t max_lz4_expansion = 255;
constexpr uint32_t max_lz4_block_bytes = 256 << 20;

constexpr const char* lzma_block = "an LZMA block";
constexpr uint32_t lzma_properties_bytes = 5;
constexpr uint32_t max_dictionary_bytes = 32 << 20;
constexpr uint64_t piece_bytes = 64 << 10;

} // namespace

void check_lz4_sizes(uint32_t packed_bytes, uint32_t plain_bytes) {
    if (plain_bytes > packed_bytes * max_lz4_expansion) {
        throw_damaged(lz4_block);
    }
    check_limit(lz4_block, std::max(packed_bytes, plain_bytes), max_lz4_block_bytes);
}

void decompress_lz4(std::string_view packed, std::span<char> plain) {
    const auto plain_bytes = static_cast<int>(plain.size());
    if (LZ4_decompress_safe(packed.data(), plain.data(), static_cast<int>(packed.size()), plain_bytes) != plain_bytes) {
        throw_damaged(lz4_block);
    }
}

LzmaReader::LzmaReader(const Input& input, uint64_t start, uint32_t packed_bytes, uint32_t plain_bytes)
    : m_input(input), m_next_packed(start + lzma_properties_bytes), m_packed_end(start + packed_bytes) {
    const std::string stored = input.read(start, std::min(packed_bytes, lzma_properties_bytes));
    ByteReader properties{stored, lzma_block};
    const uint32_t bit_counts = properties.u8();
    lzma_options_lzma options{};
    options.lc = bit_counts % 9;
    options.lp = bit_counts / 9 % 5;
    options.pb = bit_counts / 45;
    options.dict_size = std::max(std::min(properties.u32(), plain_bytes), LZMA_DICT_SIZE_MIN);
    check_limit("the dictionary of an LZMA block", options.dict_size, max_dictionary_bytes);

    const std::array<lzma_filter, 2> filters{{{LZMA_FILTER_LZMA1, &options}, {LZMA_VLI_UNKNOWN, nullptr}}};
    const lzma_ret result = lzma_raw_decoder(&m_stream, filters.data());
    if (result == LZMA_MEM_ERROR) {
        throw std::bad_alloc{};
    }
    properties.require(result == LZMA_OK);
}

void LzmaReader::read(uint64_t offset, std::span<char> buffer) {
    std::string unwanted;
    while (m_stream.total_out < offset) {
        unwanted.resize(static_cast<size_t>(std::min(offset - m_stream.total_out, piece_bytes)));
        decode(unwanted);
    }
    decode(buffer);
}

// The stream need not have an end marker, so only the size of the buffer ends this.
void LzmaReader::decode(std::span<char> buffer) {
    m_stream.next_out = reinterpret_cast<uint8_t*>(buffer.data());
    m_stream.avail_out = buffer.size();
    while (m_stream.avail_out != 0) {
        if (m_stream.avail_in == 0 && m_next_packed < m_packed_end) {
            m_input.read(m_next_packed, std::min(m_packed_end - m_next_packed, piece_bytes), m_packed);
            m_next_packed += m_packed.size();
            m_stream.next_in = reinterpret_cast<const uint8_t*>(m_packed.data());
            m_stream.avail_in = m_packed.size();
        }
        // Without input, the second call that makes no progress gives LZMA_BUF_ERROR.
        const lzma_ret result = lzma_code(&m_stream, LZMA_RUN);
        if (result != LZMA_OK && (result != LZMA_STREAM_END || m_stream.avail_out != 0)) {
            throw_damaged(lzma_block);
        }
    }
}

} // namespace preheat::container
