#pragma once
#include "errors.hpp"

namespace preheat::container {

inline constexpr std::string_view pack_magic = "GDPC";

// Adds the files of the pack that starts at `start`. Its memory does not grow with the pack.
void list_pack(const Source& source, uint64_t start, const PackVisitor& visitor, SkippedParts& skipped);

} // namespace preheat::container
