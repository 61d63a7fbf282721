#pragma once
#include "input.hpp"

namespace preheat::container {

bool is_shader_cache(std::string_view name, std::string_view head);

// Adds the stages of each variant, with a hint that has their layout. Reads in order.
void list_shader_cache(const Input& input, const PackVisitor& visitor, SkippedParts& skipped);

} // namespace preheat::container
