#include "host/precompile/last_percent.hpp"

#include "host/core/base/packing.hpp"

namespace preheat::precompile {
namespace {

struct LastPercent {
    Hash device_key;
    unsigned percent = 0;
};

store::Key last_percent_key() {
    return {store::tables::prepared, hash_bytes("last percent")};
}

} // namespace

unsigned last_percent(store::Store& store, const Hash& device_key) {
    const auto stored = store.get(last_percent_key());
    const LastPercent last = stored ? unpack<LastPercent>(*stored) : LastPercent{};
    return last.device_key == device_key ? last.percent : 0;
}

void store_last_percent(store::Store& store, const Hash& device_key, unsigned percent) {
    if (last_percent(store, device_key) != percent) {
        store.put(last_percent_key(), pack(LastPercent{device_key, percent}));
    }
}

} // namespace preheat::precompile
