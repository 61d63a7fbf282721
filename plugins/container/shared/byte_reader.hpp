#pragma once
#include "errors.hpp"

#include <bit>

namespace preheat::container {

// Reads fields from memory, one after the other. A read past the end throws "`what` is cut or damaged".
class ByteReader {
public:
    ByteReader(std::string_view bytes, const char* what, std::endian order = std::endian::little)
        : m_bytes(bytes), m_what(what), m_order(order) {}

    [[nodiscard]] size_t position() const { return m_position; }
    [[nodiscard]] size_t remaining() const { return m_bytes.size() - m_position; }

    void require(bool holds) const {
        if (!holds) {
            throw_damaged(m_what);
        }
    }

    std::string_view bytes(uint64_t count) {
        require(count <= remaining());
        const std::string_view taken{m_bytes.data() + m_position, static_cast<size_t>(count)};
        m_position += taken.size();
        return taken;
    }
    void skip(uint64_t count) { bytes(count); }
    // To a multiple of `alignment` from the start.
    void align(size_t alignment) { skip((alignment - m_position % alignment) % alignment); }

    uint8_t u8() { return static_cast<uint8_t>(bytes(1)[0]); }
    uint16_t u16() { return static_cast<uint16_t>(number(2)); }
    uint32_t u32() { return static_cast<uint32_t>(number(4)); }
    uint64_t u64() { return number(8); }

    // A u32 that counts items, which must fit into the rest if each has at least `item_bytes`.
    uint32_t count(size_t item_bytes) {
        const uint32_t items = u32();
        require(items <= remaining() / item_bytes);
        return items;
    }

    std::string_view zero_ended_text() {
        const size_t end = m_bytes.find('\0', m_position);
        require(end != std::string_view::npos);
        const std::string_view text = bytes(end - m_position);
        skip(1);
        return text;
    }

private:
    uint64_t number(size_t size) {
        const std::string_view digits = bytes(size);
        uint64_t value = 0;
        for (size_t i = 0; i != size; ++i) {
            value = value << 8 | static_cast<uint8_t>(digits[m_order == std::endian::big ? i : size - 1 - i]);
        }
        return value;
    }

    std::string_view m_bytes;
    const char* m_what;
    std::endian m_order;
    size_t m_position = 0;
};

// The `size` bytes at `offset`. Throws "`what` is cut or damaged" if they pass the end.
inline std::string_view part_of(std::string_view bytes, uint64_t offset, uint64_t size, const char* what) {
    ByteReader reader{bytes, what};
    reader.skip(offset);
    return reader.bytes(size);
}

} // namespace preheat::container
