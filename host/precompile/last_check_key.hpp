#pragma once
#include "host/core/store/store.hpp"

namespace preheat::precompile {

// The key of what the command last found for the whole game. It is erased whenever a checkpoint is changed or erased.
inline store::Key last_check_key() {
    return {store::tables::prepared, hash_bytes("last check")};
}

inline void erase_last_check(store::Store& store) {
    if (store.holds(last_check_key())) {
        store.erase(last_check_key());
    }
}

} // namespace preheat::precompile
