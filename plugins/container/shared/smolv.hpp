#pragma once
#include <string>
#include <string_view>

namespace preheat::container {

inline constexpr std::string_view smolv_magic = "LOMS";
inline constexpr std::string_view spirv_magic = "\x03\x02\x23\x07";

// Returns the SPIR-V module, in little-endian words. Throws `Unreadable`.
std::string decode_smolv(std::string_view smolv);

} // namespace preheat::container
