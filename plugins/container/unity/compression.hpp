#pragma once
#include "input.hpp"

#include <lzma.h>

namespace preheat::container {

// Throws unless LZ4 can expand that far and the result is within the limit. Call it before you allocate.
void check_lz4_sizes(uint32_t packed_bytes, uint32_t plain_bytes);
// `packed` is one LZ4 block, which must fill `plain`.
void decompress_lz4(std::string_view packed, std::span<char> plain);

// A raw LZMA stream after its five bytes of properties. It may hold gigabytes, so it is decoded piece by piece.
class LzmaReader {
public:
    // `input` outlives this object.
    LzmaReader(const Input& input, uint64_t start, uint32_t packed_bytes, uint32_t plain_bytes);
    LzmaReader(const LzmaReader&) = delete;
    LzmaReader& operator=(const LzmaReader&) = delete;
    ~LzmaReader() { lzma_end(&m_stream); }

    // `offset` is at or after the end of the previous read.
    void read(uint64_t offset, std::span<char> buffer);

private:
    void decode(std::span<char> buffer);

    const Input& m_input;
    uint64_t m_next_packed;
    uint64_t m_packed_end;
    std::string m_packed;
    lzma_stream m_stream{};
};

} // namespace preheat::container
