// A checkpoint says how much of one work list is done, so that a game's start need not check every item. It is written
// after the results that it covers. A change of files, settings or driver invalidates it. Each device configuration has
// a checkpoint of its own.
#pragma once
#include "host/precompile/context.hpp"
#include "host/precompile/outcome.hpp"

namespace preheat::precompile {

enum class Extent {
    unknown,
    before_play, // Everything that one scheduler puts before play was tried.
    all_tried,   // Something was given up, or play has used what cannot be built.
    all_done,
};

Extent extent_of(const Tally& tally, bool is_done_before_play);

// Both hashes are identities. That of the scheduler matters only for Extent::before_play.
Extent read_checkpoint(const Context& context, const Hash& work_list, const Hash& scheduler);
// Returns what the checkpoint says, even if it is for another work list.
Extent last_noted_extent(store::Store& store, const Selection& selection);
// Throws an Error, and writes no checkpoint, if an earlier write has failed.
void write_checkpoint(const Context& context, const Hash& work_list, const Hash& scheduler, Extent extent);
// Erases all checkpoints. Whoever erases results must call this.
void erase_checkpoints(store::Store& store);

} // namespace preheat::precompile
