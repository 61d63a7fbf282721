// What the packs among a game's files say about its pipelines, kept for the predictions.
#pragma once
#include "host/core/store/store.hpp"
#include "host/shaders/scan/pipeline_hint.hpp"

#include <map>
#include <set>
#include <span>

namespace preheat::precompile {

// For the modules of each pipeline, its layout if that is known. This is a stored value.
using PipelineHints = std::map<std::vector<Hash>, std::optional<scan::LayoutHint>>;

PipelineHints stored_pipeline_hints(store::Store& store);
// Adds to the stored hints. With `shipped`, which has every SPIR-V module of the game's files, it keeps only those
// hints whose stages are all among them.
void store_pipeline_hints(store::Store& store, std::span<const scan::PipelineHint> hints,
                          const std::set<Hash>* shipped);

} // namespace preheat::precompile
