#include "host/runtime/frame/missed_conditions.hpp"

#include "host/core/base/packing.hpp"

namespace preheat::frame {
namespace {

store::Key conditions_key() {
    return {store::tables::figures, hash_bytes("missed conditions")};
}

} // namespace

std::vector<MissedCondition> stored_missed_conditions(store::Store& store) {
    const auto stored = store.get(conditions_key());
    return stored ? unpack<std::vector<MissedCondition>>(*stored) : std::vector<MissedCondition>{};
}

void store_missed_conditions(store::Store& store, const std::vector<MissedCondition>& conditions) {
    if (!conditions.empty()) {
        store.put(conditions_key(), pack(conditions));
    } else if (store.holds(conditions_key())) {
        store.erase(conditions_key());
    }
}

} // namespace preheat::frame
