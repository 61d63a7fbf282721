// A module as edits to another. A variant renumbers nearly every id, so the base's ids are first moved to the
// variant's; then unchanged code is equal words. In the terms of packing.hpp:
//
//   number    the module's size in words
//   numbers   the moves, in pairs: how many of the base's ids, counting up from 0, and what to add to each
//   numbers   the edits, in threes: how many new words, how many words of the base after them, and from where
//   tokens    all the new words (word_tokens.hpp)
//
// What to add counts from the move before, and a place in the base from the end of the copy before. Both wrap
// around at 32 bits and have their sign in the lowest bit. The last move lasts until the next power of two, at which
// they all repeat.
#pragma once
#include "host/translate/word_tokens.hpp"

namespace preheat::translate {

void write_edits(Packer& packer, std::span<const uint32_t> module, std::span<const Role> roles, const Tokens& base);
// Throws an Error where the edits are damaged or do not fit `base`.
Bytes apply_edits(Unpacker& unpacker, const Tokens& base);

} // namespace preheat::translate
