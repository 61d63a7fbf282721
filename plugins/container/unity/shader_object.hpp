#pragma once
#include "errors.hpp"

namespace preheat::container {

struct ShaderObject {
    std::string_view name; // The folder of its entries.
    std::string_view bytes;
    bool has_segments; // From Unity 2019.3.
};

// Adds the programs for Vulkan and Direct3D. Returns false if no more entries are needed.
bool list_shader_object(const ShaderObject& object, const PackVisitor& visitor, SkippedParts& skipped);

} // namespace preheat::container
