#pragma once
#include "input.hpp"

namespace preheat::container {

bool is_bundle(std::string_view head);
// Such a bundle cannot be read in order.
bool has_table_at_end(std::string_view head);

// Adds the bundle's files, except those that hold only textures, meshes or sound.
void list_bundle(const Input& input, const PackVisitor& visitor, SkippedParts& skipped);

} // namespace preheat::container
