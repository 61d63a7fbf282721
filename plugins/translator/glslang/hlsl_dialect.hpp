// The gap between the HLSL of fxc and dxc, and that of glslang.
#pragma once
#include "buffer_arrays.hpp"

namespace preheat::translator {

inline constexpr const char* hlsl_remedy = "Compile it with dxc -spirv, and give Preheat the SPIR-V.";

struct AdaptedHlsl {
    std::string text; // Empty if glslang can have the source as it is.
    std::vector<BufferArray> buffer_arrays;
};

// Rewrites "unsigned int" and arrays of buffers, supplies the logical functions of HLSL 2021, and takes out the
// techniques and states of an effect. Every line keeps its number.
Status adapt_hlsl(std::string_view preprocessed, AdaptedHlsl& adapted);

// A sentence on why glslang may have refused the source.
std::string cause_of_errors(std::string_view preprocessed);

// Adds `cause` and the remedy to the first line of `errors`, which is all that the command shows.
std::string with_advice(std::string errors, std::string_view cause);

} // namespace preheat::translator
