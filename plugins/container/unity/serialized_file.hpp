#pragma once
#include "input.hpp"

namespace preheat::container {

bool is_serialized_file(std::string_view head);

// Adds the programs of each shader object, and the objects in which a program may lie as it is. Reads in order.
void list_serialized_file(const Input& input, const PackVisitor& visitor, SkippedParts& skipped);

} // namespace preheat::container
