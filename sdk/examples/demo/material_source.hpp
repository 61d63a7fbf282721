#pragma once
#include "files.hpp"

namespace demo {

// The GLSL of one material. Equal arguments give equal text, and no two indices give the same code.
MaterialShaders generate_material(uint32_t index, uint32_t seed, bool heavy);

} // namespace demo
