#pragma once
#include "spirv_tools.hpp"

#include <map>

namespace preheat::translator {

using Constants = std::map<uint32_t, std::string>; // By constant_id.

Status parse_constants(std::string_view list, Constants& constants);

// Makes plain constants of the listed specialisation constants of a valid module; the game can still set the others.
// SPIRV-Tools can only freeze all at once, and ignores a value that does not fit its type.
Status specialize(Words& module, const Constants& constants);

} // namespace preheat::translator
