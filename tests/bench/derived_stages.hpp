// Any number of distinct programs, at no cost for translating. Each is a copy of one of a few hundred materials. Its
// translator, which is linked in, asks what glslang asked, and gives glslang's SPIR-V with the copy's number in it.
#pragma once
#include "material_variants.hpp"

#include <array>

namespace preheat::bench {

inline constexpr const char* derived_format = "derived";
inline constexpr uint32_t original_programs = 500;

struct Translation {
    struct Step {
        std::string topic;
        std::string name;
        bool was_given = false;
    };
    std::vector<Step> steps;
    std::string spirv;
};

// The variants of each material. Fill it before the first translation.
std::array<std::vector<Translation>, original_programs>& originals();

std::vector<Variant> derived_variants_of(uint32_t program);
std::string derived_source_of(uint32_t program);

} // namespace preheat::bench
