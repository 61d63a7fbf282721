// How the game last created its device.
#pragma once
#include "host/base/packing.hpp"
#include "host/store/store.hpp"
#include "host/vulkan/profile.hpp"

namespace preheat::game {

inline constexpr store::Key device_choice_key{store::tables::device_choice, {}};

inline std::optional<vulkan::DeviceChoice> stored_device_choice(store::Store& store) {
    const auto stored = store.get(device_choice_key);
    return stored ? std::optional{unpack<vulkan::DeviceChoice>(*stored)} : std::nullopt;
}

inline void remember_device_choice(store::Store& store, const vulkan::DeviceChoice& choice) {
    if (Bytes packed = pack(choice); store.get(device_choice_key) != packed) {
        store.put(device_choice_key, std::move(packed));
    }
}

} // namespace preheat::game
