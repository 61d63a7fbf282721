#pragma once
#include "bytecode.hpp"

#include <preheat/base.h>

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace console {

enum class TextureType : uint32_t { normalized, rectangle };

// A program with all of its questions answered. No skip is left, and a sample's `value` is a TextureType.
struct Ir {
    preheat_stage_kind stage = PREHEAT_STAGE_UNKNOWN;
    std::array<uint32_t, 3> work_group_size{};
    uint32_t outputs = 0; // A bit for each location that it writes.
    std::vector<Instruction> code;
};

// The IR is stored as the stage's own bytes, so `finish` need not decode or ask again.
std::string save(const Ir& ir);
// Nothing if the bytes are not from save().
std::optional<Ir> load(std::string_view bytes);

// These fit a stage to its pipeline.
void default_unwritten_inputs(Ir& ir, const Ir& previous);
void add_alpha_test(Ir& ir, float least_alpha);

} // namespace console
