// An update is a list that is compressed against pipelines and modules which its readers have imported before. A game's
// new shaders are mostly like its old ones, so an update takes about as few bytes for each as the whole list does.
//
//   15 bytes   "preheat update\n"
//   number     the format, which is 1. Numbers and strings are as in base/packing.hpp.
//   string     references to pipelines, each the first five bytes of a hash
//   string     references to modules, likewise
//   the rest   one zstd frame with a checksum, which holds an uncompressed list. Its prefix is the bytes that a list
//   has
//              for the entries referred to, in that order.
#pragma once
#include "host/precompile/usage/list_format.hpp"

#include <optional>
#include <span>

namespace preheat::catalog {

inline constexpr size_t reference_bytes = 5;
inline constexpr size_t max_referenced_bytes = 64 << 20;

// `known` are entries that every reader has. Returns nothing if `gained` is too large to be an update.
std::optional<Bytes> encode_update(const precompile::List& gained, std::span<const precompile::ListEntry* const> known);

// Returns the bytes that a list has for a pipeline or a module whose hash starts so.
using FindReference = std::function<std::optional<Bytes>(precompile::EntryKind kind, ByteView start_of_hash)>;

// Returns nothing if the reader needs the whole list instead: a reference is missing or has led to other bytes, or the
// format is newer. Checks every entry, and throws an Error that says what is wrong.
std::optional<precompile::List> decode_update(ByteView file, const FindReference& find);

} // namespace preheat::catalog
