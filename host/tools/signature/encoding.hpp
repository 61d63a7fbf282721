// What key files and signature files have in common.
#pragma once
#include "host/core/base/bytes.hpp"

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

namespace preheat::signature {

// Call it before any other function of libsodium.
void start_sodium();

// Returns the lines that are not blank, without their indentation and their ends, and without the untrusted comment.
std::vector<std::string_view> content_lines(std::string_view text, const std::string& source);

std::string to_base64(ByteView bytes);
// Ignores spaces and tabs.
std::optional<Bytes> from_base64(std::string_view text);

inline const uint8_t* unsigned_data(ByteView bytes) {
    return reinterpret_cast<const uint8_t*>(bytes.data());
}

template <size_t size> Bytes bytes_of(const std::array<uint8_t, size>& field) {
    return {field.begin(), field.end()};
}

// Moves the first bytes of `rest`, which has enough of them, into `field`.
template <size_t size> void take(ByteView& rest, std::array<uint8_t, size>& field) {
    rest.copy(reinterpret_cast<char*>(field.data()), size);
    rest.remove_prefix(size);
}

} // namespace preheat::signature
