// DXVK compiles shaders on its own threads, in the order of their creation, and has no call that waits for them. So the
// last shader of each batch is this one. Once its pipeline is recorded, DXVK has begun to compile all the others.
#pragma once
#include "host/core/base/bytes.hpp"

namespace preheat::dxvk {

// Returns the DXBC of a compute shader. DXVK compiles those at once even where it has no pipeline libraries.
ByteView marker_shader();
bool is_marker_module(ByteView spirv);

} // namespace preheat::dxvk
