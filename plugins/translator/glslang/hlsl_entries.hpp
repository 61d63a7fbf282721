// Which functions of HLSL are entry points, and of which stage. The source does not say so: its compiler is told.
#pragma once
#include "hlsl_outline.hpp"

#include <preheat/program.h>

namespace preheat::translator {

struct Entry {
    std::string name;
    preheat_stage_kind stage = PREHEAT_STAGE_UNKNOWN;
};

// Those that the file defines itself, or if there are none, those of its includes. `file_stage` may be unknown.
std::vector<Entry> entries_of(const HlslOutline& outline, preheat_stage_kind file_stage);

// Whether a function could turn out to be an entry point once the structs of the includes are known.
bool has_undecided_function(const HlslOutline& outline, preheat_stage_kind file_stage);

} // namespace preheat::translator
