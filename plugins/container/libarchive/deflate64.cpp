#include "deflate64.hpp"

#include <stdexcept>

namespace preheat::container {
namespace {

constexpr size_t window_bytes = 64 << 10;
constexpr uint64_t input_bytes = 32 << 10;
constexpr unsigned end_of_block = 256;
constexpr unsigned longest_length = 285;
constexpr unsigned distance_symbols = 32;

void require(bool holds) {
    if (!holds) {
        throw std::runtime_error{"its Deflate64 data is cut or damaged"};
    }
}

// Codes count up in the order of their lengths, and then of their symbols. The stream has each with its high bit first.
std::vector<uint16_t> code_with(std::span<const uint8_t> lengths) {
    const unsigned longest = *std::ranges::max_element(lengths);
    std::vector<uint16_t> table(size_t{1} << longest);
    unsigned code = 0;
    for (unsigned length = 1; length <= longest; ++length, code *= 2) {
        for (unsigned symbol = 0; symbol != lengths.size(); ++symbol) {
            if (lengths[symbol] != length) {
                continue;
            }
            require(code < 1U << length);
            size_t reversed = 0;
            for (unsigned bit = 0; bit != length; ++bit) {
                reversed = 2 * reversed + (code >> bit & 1);
            }
            for (size_t at = reversed; at < table.size(); at += size_t{1} << length) {
                table[at] = static_cast<uint16_t>(16 * symbol + length);
            }
            ++code;
        }
    }
    return table;
}

} // namespace

Deflate64::Deflate64(const Source& source, uint64_t offset)
    : m_source(source), m_offset(offset), m_window(window_bytes, '\0') {}

void Deflate64::refill() {
    for (; m_bit_count <= 56; m_bit_count += 8) {
        if (m_input_used == m_input.size()) {
            if (m_offset >= m_source.size()) {
                return;
            }
            require(m_source.read(m_offset, std::min(input_bytes, m_source.size() - m_offset), m_input).ok());
            m_offset += m_input.size();
            m_input_used = 0;
        }
        m_bits |= uint64_t{static_cast<uint8_t>(m_input[m_input_used++])} << m_bit_count;
    }
}

void Deflate64::drop_bits(unsigned count) {
    require(count <= m_bit_count);
    m_bits >>= count;
    m_bit_count -= count;
}

uint32_t Deflate64::take_bits(unsigned count) {
    if (m_bit_count < count) {
        refill();
    }
    const auto value = static_cast<uint32_t>(m_bits & ((uint64_t{1} << count) - 1));
    drop_bits(count);
    return value;
}

unsigned Deflate64::take_symbol(const Code& code) {
    if (m_bit_count < 16) {
        refill();
    }
    const unsigned found = code[static_cast<size_t>(m_bits) & (code.size() - 1)];
    require(found != 0);
    drop_bits(found % 16);
    return found / 16;
}

void Deflate64::start_block() {
    m_is_last_block = take_bits(1) != 0;
    const uint32_t type = take_bits(2);
    require(type != 3);
    m_is_in_coded_block = type != 0;
    if (type == 0) {
        drop_bits(m_bit_count % 8);
        m_stored_left = take_bits(16);
        require((m_stored_left ^ take_bits(16)) == UINT16_MAX);
    } else if (type == 1) {
        std::vector<uint8_t> lengths(288, 8);
        std::fill(lengths.begin() + 144, lengths.begin() + 256, 9);
        std::fill(lengths.begin() + 256, lengths.begin() + 280, 7);
        m_literals_and_lengths = code_with(lengths);
        m_distances = code_with(std::vector<uint8_t>(distance_symbols, 5));
    } else {
        read_codes();
    }
}

void Deflate64::read_codes() {
    constexpr std::array<uint8_t, 19> order{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15};
    const size_t literal_count = take_bits(5) + 257;
    const size_t count = literal_count + take_bits(5) + 1;
    std::array<uint8_t, order.size()> lengths_of_lengths{};
    for (const uint8_t symbol : std::span{order}.first(take_bits(4) + 4)) {
        lengths_of_lengths[symbol] = static_cast<uint8_t>(take_bits(3));
    }
    const Code code = code_with(lengths_of_lengths);
    std::vector<uint8_t> lengths;
    while (lengths.size() < count) {
        const unsigned symbol = take_symbol(code);
        if (symbol < 16) {
            lengths.push_back(static_cast<uint8_t>(symbol));
        } else if (symbol == 16) {
            require(!lengths.empty());
            lengths.resize(lengths.size() + 3 + take_bits(2), uint8_t{lengths.back()});
        } else {
            lengths.resize(lengths.size() + (symbol == 17 ? 3 + take_bits(3) : 11 + take_bits(7)));
        }
    }
    require(lengths.size() == count);
    m_literals_and_lengths = code_with(std::span{lengths}.first(literal_count));
    m_distances = code_with(std::span{lengths}.subspan(literal_count));
}

// Past the first few symbols, four lengths or two distances in a row have the same count of extra bits.
void Deflate64::start_copy(unsigned length_symbol) {
    require(length_symbol <= longest_length);
    if (const unsigned index = length_symbol - end_of_block - 1; length_symbol == longest_length) {
        m_copy_left = 3 + take_bits(16);
    } else if (index < 4) {
        m_copy_left = 3 + index;
    } else {
        m_copy_left = 3 + ((4 + index % 4) << (index / 4 - 1)) + take_bits(index / 4 - 1);
    }
    const unsigned index = take_symbol(m_distances);
    m_copy_distance = 1 + (index < 2 ? index : ((2 + index % 2) << (index / 2 - 1)) + take_bits(index / 2 - 1));
    require(m_copy_distance <= m_written);
}

size_t Deflate64::read(std::span<char> buffer) {
    size_t filled = 0;
    const auto put = [&](char byte) { buffer[filled++] = m_window[m_written++ % window_bytes] = byte; };
    while (filled != buffer.size()) {
        if (m_copy_left != 0) {
            --m_copy_left;
            put(m_window[(m_written - m_copy_distance) % window_bytes]);
        } else if (m_stored_left != 0) {
            --m_stored_left;
            put(static_cast<char>(take_bits(8)));
        } else if (m_is_in_coded_block) {
            const unsigned symbol = take_symbol(m_literals_and_lengths);
            if (symbol < end_of_block) {
                put(static_cast<char>(symbol));
            } else if (symbol == end_of_block) {
                m_is_in_coded_block = false;
            } else {
                start_copy(symbol);
            }
        } else if (m_is_last_block) {
            break;
        } else {
            start_block();
        }
    }
    return filled;
}

} // namespace preheat::container
