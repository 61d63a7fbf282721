#include "host/frame/last_play.hpp"

#include "host/base/packing.hpp"

namespace preheat::frame {

constexpr store::Key last_play_key{store::tables::last_play, {}};

std::optional<LastPlay> stored_last_play(store::Store& store) {
    const auto stored = store.get(last_play_key);
    return stored ? std::optional{unpack<LastPlay>(*stored)} : std::nullopt;
}

void store_last_play(store::Store& store, const LastPlay& play) {
    store.put(last_play_key, pack(play));
}

} // namespace preheat::frame
