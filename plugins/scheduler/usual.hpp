// The order of work and the number of workers, which the three schedulers share.
#pragma once
#include <preheat/scheduler.hpp>

#include <algorithm>

namespace usual {

inline bool was_used(const preheat_work_item& item) {
    return item.listed != 0 || item.seen_in_play != 0;
}

// What the player will meet soonest goes first.
inline int32_t rank(const preheat_work_item& item) {
    if (item.kind == PREHEAT_WORK_OPTIMISED_LINK) {
        return 2; // It is on screen, and works already.
    }
    if (item.area == PREHEAT_AREA_CURRENT || item.area == PREHEAT_AREA_NEIGHBOUR) {
        return item.area == PREHEAT_AREA_CURRENT ? 0 : 1;
    }
    if (item.variant == 0 && (was_used(item) || item.kind == PREHEAT_WORK_PIPELINE)) {
        return 3;
    }
    if (item.kind == PREHEAT_WORK_TRANSLATION) {
        return 4;
    }
    if (item.kind == PREHEAT_WORK_STAGE) {
        return item.variant == 0 ? 5 : was_used(item) ? 6 : 7;
    }
    return 8 + static_cast<int32_t>(std::min(item.variant, 100U)); // Predictions, the likeliest first.
}

inline uint32_t workers(const preheat_machine& machine) {
    if (machine.available_memory_mib < 512 || machine.memory_pressure_percent >= 30) {
        return 0;
    }
    if (machine.available_memory_mib < 1024 || machine.memory_pressure_percent >= 10) {
        return 1;
    }
    if (machine.playing == 0) {
        return machine.cores;
    }
    return machine.cores <= 6 ? 1 : std::min(machine.cores - 3, 6U);
}

} // namespace usual
