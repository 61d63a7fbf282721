#pragma once
#include "ir.hpp"

namespace console {

// The SPIR-V for `ir`, which is all that it depends on.
std::string emit(const Ir& ir);

} // namespace console
