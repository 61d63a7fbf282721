#pragma once
#include <cstdint>
#include <string>

namespace demo {

// The console game's pack: the bake, then each material's vertex and fragment program. Equal arguments give equal
// programs.
std::string generate_pack(uint32_t material_count, uint32_t seed);

} // namespace demo
