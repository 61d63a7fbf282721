#pragma once
#include <cstdint>
#include <string_view>

namespace preheat::container {

// The caller has checked that `bytes` holds it.
inline uint64_t number_at(std::string_view bytes, size_t offset, size_t width) {
    uint64_t number = 0;
    for (size_t i = 0; i != width; ++i) {
        number |= uint64_t{static_cast<uint8_t>(bytes[offset + i])} << 8 * i;
    }
    return number;
}

} // namespace preheat::container
