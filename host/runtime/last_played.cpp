#include "host/runtime/last_played.hpp"

#include "host/core/base/packing.hpp"

namespace preheat::runtime {
namespace {

store::Key last_played_key() {
    return {store::tables::launches, hash_bytes("last played")};
}

} // namespace

void note_played(store::Store& store) {
    const auto now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
    store.put(last_played_key(), pack(int64_t{now.time_since_epoch().count()}));
}

std::optional<int64_t> last_played_s(store::Store& store) {
    const auto stored = store.get(last_played_key());
    return stored ? std::optional{unpack<int64_t>(*stored)} : std::nullopt;
}

} // namespace preheat::runtime
