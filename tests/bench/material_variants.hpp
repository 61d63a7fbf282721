// A big game's shaders: the sample game's heavy fragment shaders, each with eight features that macros turn on.
#pragma once
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace preheat::bench {

struct Variant {
    uint32_t program = 0;
    uint8_t features = 0; // A bit for each.

    [[nodiscard]] bool defines(std::string_view macro) const;
    // As lines of GLSL.
    [[nodiscard]] std::string definitions() const;
};

// 558 for every 100 programs: about half have one, and some have dozens. Each has a random set of features.
std::vector<Variant> variants_of(uint32_t program);
std::string source_of(uint32_t program);
// Null if there is no such file.
const std::string* included_file(std::string_view path);

} // namespace preheat::bench
