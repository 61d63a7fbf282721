// The pipelines that play has used and that could not be recorded. They have no names, so only their counts are known.
// An executable's counts hold until it has a play with as many pipelines, so opening a launcher or a menu does not
// clear them.
#pragma once
#include "host/core/store/store.hpp"
#include "host/runtime/frame/play_figures.hpp"

namespace preheat::runtime {

// `figures` are those of one device so far.
void note_unrecorded(store::Store& store, const frame::PlayFigures& figures);
// Sums the counts of the last play and those that still hold. Only `not_recorded` is set.
frame::PipelineCounts unrecorded_pipelines(store::Store& store);

} // namespace preheat::runtime
