#pragma once
#include "spirv_tools.hpp"

#include <preheat/translator.hpp>

namespace preheat::translator {

inline constexpr size_t max_module_bytes = 64 << 20;
inline constexpr const char* module_too_large = "a SPIR-V module has more than the limit of 64 MiB";

bool starts_with_magic(std::string_view bytes);
// In this machine's byte order, whichever the module has. Bytes past the last whole word are left out.
Words words_of(std::string_view module);

// Reports each module in this machine's byte order.
Status find_modules(const preheat_file_piece& piece, const Finds& finds, uint64_t& resume);

} // namespace preheat::translator
