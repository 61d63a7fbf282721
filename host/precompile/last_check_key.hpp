#pragma once
#include "host/core/store/backend.hpp"

namespace preheat::precompile {

// The key of what the command last found for the whole game. It is erased whenever a checkpoint is changed or erased.
inline store::Key last_check_key() {
    return {store::tables::prepared, hash_bytes("last check")};
}

} // namespace preheat::precompile
