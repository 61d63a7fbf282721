// Why the pipelines of an embedding game's last play had to be compiled, as it is stored for `preheat report`.
#pragma once
#include "host/core/store/store.hpp"

namespace preheat::frame {

// A condition for being built ahead. It is stored with its texts, so that any version can show it.
struct MissedCondition {
    std::string key;    // For JSON.
    std::string reason; // It follows "because".
    std::string remedy; // Whole sentences.
    uint64_t pipelines = 0;
    std::string example; // The name of the first of those, which is the game's own text.
};

std::vector<MissedCondition> stored_missed_conditions(store::Store& store);
void store_missed_conditions(store::Store& store, const std::vector<MissedCondition>& conditions);

} // namespace preheat::frame
