// One variant of a shader, for one platform. Each function adds its stages as entries in `folder`, and returns false
// if no more entries are needed.
#pragma once
#include "errors.hpp"

namespace preheat::container {

// Holds all the stages of one pipeline, and passes that on as a hint.
bool add_vulkan_program(const std::string& folder, std::string_view program, const PackVisitor& visitor);
// Holds one stage.
bool add_direct3d_program(const std::string& folder, std::string_view program, const PackVisitor& visitor);

} // namespace preheat::container
