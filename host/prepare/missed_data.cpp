#include "host/prepare/missed_data.hpp"

#include "host/base/packing.hpp"
#include "host/prepare/prepared.hpp"

namespace preheat::prepare {
namespace {

store::Key first_miss_key(const store::Key& driver_data) {
    return {store::tables::failed_builds, hash_after(driver_data.hash, "missed")};
}

} // namespace

void note_miss(store::Store& store, const store::Key& driver_data) {
    // A game may create one pipeline many times.
    if (!store.holds(driver_data)) {
        return;
    }
    if (store.holds(first_miss_key(driver_data))) {
        store.put({store::tables::failed_builds, driver_data.hash},
                  "what was compiled ahead has missed twice in the game, whose driver is set up differently");
    } else {
        store.put(first_miss_key(driver_data), {});
    }
    forget_prepared(store);
    store.erase(driver_data);
}

void note_hit(store::Store& store, const store::Key& driver_data) {
    if (store.holds(first_miss_key(driver_data))) {
        store.erase(first_miss_key(driver_data));
    }
}

} // namespace preheat::prepare
