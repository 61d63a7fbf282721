#pragma once
#include "host/precompile/usage/list_format.hpp"

#include <span>

namespace preheat::catalog {

// Returns those `candidates` against which `content` compresses best, the most useful first. Each has enough in common
// with `content`, beyond what the earlier ones have, to pay for a reference to it.
std::vector<const precompile::ListEntry*> similar_entries(ByteView content,
                                                          std::span<const precompile::ListEntry* const> candidates);

} // namespace preheat::catalog
