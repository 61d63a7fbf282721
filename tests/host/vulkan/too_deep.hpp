#pragma once
#include <string>

namespace preheat::test {

// Valid GLSL that declares the shared variable `deep`, whose type reflection cannot read.
inline std::string too_deep_to_reflect() {
    constexpr int depth = 70;
    std::string code = "struct S0 { float value; };";
    for (int level = 1; level <= depth; ++level) {
        code += "struct S" + std::to_string(level) + " { S" + std::to_string(level - 1) + " inner; };";
    }
    return code + "shared S" + std::to_string(depth) + " deep;";
}

} // namespace preheat::test
