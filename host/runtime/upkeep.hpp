#pragma once
#include "host/core/store/lru_order.hpp"
#include "host/shaders/translate/stages.hpp"

namespace preheat::runtime {

struct Verification {
    uint64_t entries = 0;
    uint64_t damaged = 0;
};

// Reads every entry, and drops those that are damaged so that they are made again.
Verification verify(store::Store& store, const translate::Stages& stages);

struct PruneOptions {
    // The share of the stored bytes that may stay. What replaced drivers and translators made goes in any case.
    double share_to_keep = 1;
    std::function<bool()> stop; // Asked often; nothing is erased once it has said so.
};

// Erases what was replaced, then what was used least recently, but never a stored pipeline or its SPIR-V.
// Returns how many entries it erased. Other threads and processes may use the cache meanwhile.
uint64_t prune(store::Store& store, store::LruOrder& usage, const translate::Stages& stages,
               const PruneOptions& options);

} // namespace preheat::runtime
