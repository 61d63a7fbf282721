#pragma once
#include "host/core/base/bytes.hpp"

#include <array>
#include <compare>
#include <cstdint>
#include <cstring>
#include <functional>

namespace preheat {

// XXH3-128. It guards against accident, not against an attacker.
struct Hash {
    std::array<uint8_t, 16> bytes{};

    auto operator<=>(const Hash&) const = default;

    [[nodiscard]] ByteView view() const { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }
    [[nodiscard]] std::string hex() const;
    [[nodiscard]] uint64_t short_form() const {
        uint64_t value = 0;
        std::memcpy(&value, bytes.data(), sizeof value);
        return value;
    }
};

Hash hash_bytes(ByteView bytes);
// Returns a value that no other call returns, in any process.
Hash unique_id();
// Extends the hash `before` with `bytes`.
Hash hash_after(const Hash& before, ByteView bytes);

} // namespace preheat

template <> struct std::hash<preheat::Hash> {
    size_t operator()(const preheat::Hash& value) const noexcept { return value.short_form(); }
};
