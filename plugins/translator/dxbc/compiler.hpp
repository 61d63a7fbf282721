#pragma once
#include "spirv_tools.hpp"

namespace preheat::translator {

// Direct3D gives each stage its own registers, so no two stages share a binding. A compute stage has set 0 and a
// pixel stage set 2. The stages before it take turns in set 1. For graphics, set 0 stays empty, since all the stages
// of a pipeline would have to agree on it.
//
// `bindings` gets a line for each register: "t3 space 0: set 2 binding 1", or "u0 space 0 counter: set 0 binding 1".
Status compile_dxbc(std::string_view container, preheat_stage_kind stage, Words& module, std::string& bindings);

} // namespace preheat::translator
