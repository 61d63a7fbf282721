// What may be done with a pipeline of an unmodified game, other than creating it as the game asked.
#pragma once
#include "host/vulkan/plan.hpp"

#include <optional>

namespace preheat::vulkan {

// Whether one that is made from the description, with equal layouts and render passes, serves as the game's. Not a
// library or a link, which name each other, nor one with immutable samplers, which are the game's own objects.
bool can_stand_for(ByteView description);

// The libraries of a whole graphics pipeline, in the order of the pipeline's subsets. They keep its layout and all its
// static state, since the game binds it. None if it cannot safely be split.
std::optional<Plan> split_recorded(ByteView description);

} // namespace preheat::vulkan
