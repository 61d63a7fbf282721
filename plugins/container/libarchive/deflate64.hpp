#pragma once
#include <preheat/container.hpp>

namespace preheat::container {

// Decodes method 9 of zip, which Windows writes for large archives, and which neither libarchive nor zlib has. It is
// Deflate (RFC 1951) with three changes: the window has 64 KiB, the distance codes 30 and 31 are in use, and the length
// code 285 stands for 3 plus 16 extra bits.
class Deflate64 {
public:
    // The stream starts at `offset`, and marks its own end.
    Deflate64(const Source& source, uint64_t offset);

    // Fills less than the buffer only at the end. Throws a std::runtime_error with the cause if the stream is damaged.
    size_t read(std::span<char> buffer);

private:
    // For each value of the next bits: a symbol times 16 plus the length of its code, or 0 if no code starts so.
    using Code = std::vector<uint16_t>;

    void refill();
    void drop_bits(unsigned count);
    uint32_t take_bits(unsigned count);
    unsigned take_symbol(const Code& code);
    void start_block();
    void read_codes();
    void start_copy(unsigned length_symbol);

    const Source& m_source;
    uint64_t m_offset;
    std::string m_input;
    size_t m_input_used = 0;
    uint64_t m_bits = 0;
    unsigned m_bit_count = 0;

    bool m_is_last_block = false;
    bool m_is_in_coded_block = false;
    uint32_t m_stored_left = 0;
    uint32_t m_copy_left = 0;
    uint32_t m_copy_distance = 0;
    Code m_literals_and_lengths;
    Code m_distances;
    std::string m_window;
    uint64_t m_written = 0;
};

} // namespace preheat::container
