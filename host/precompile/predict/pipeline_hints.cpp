#include "host/precompile/predict/pipeline_hints.hpp"

#include "host/core/base/packing.hpp"

#include <algorithm>

namespace preheat::precompile {
namespace {

store::Key hints_key() {
    return {store::tables::prepared, hash_bytes("pipeline hints")};
}

} // namespace

PipelineHints stored_pipeline_hints(store::Store& store) {
    const auto stored = store.get(hints_key());
    return stored ? unpack<PipelineHints>(*stored) : PipelineHints{};
}

void store_pipeline_hints(store::Store& store, std::span<const scan::PipelineHint> hints,
                          const std::set<Hash>* shipped) {
    PipelineHints all = stored_pipeline_hints(store);
    const Bytes before = pack(all);
    for (const scan::PipelineHint& hint : hints) {
        all[hint.stages] = hint.layout;
    }
    if (shipped != nullptr) {
        std::erase_if(all, [&](const auto& hint) {
            return !std::ranges::all_of(hint.first, [&](const Hash& module) { return shipped->contains(module); });
        });
    }
    if (Bytes after = pack(all); after != before) {
        store.put(hints_key(), std::move(after));
    }
}

} // namespace preheat::precompile
