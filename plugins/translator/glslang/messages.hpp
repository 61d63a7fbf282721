#pragma once
#include <string>
#include <string_view>

namespace preheat::translator {

// What glslang is told to call the texts that have no path.
inline constexpr const char* source_name = "<source>";
inline constexpr const char* preamble_name = "preamble";

// The first few errors in a log of glslang's, one a line: "line 3: ..." in the source, "lib/fog.glsl:3: ..." elsewhere.
std::string errors_in(std::string_view log);

} // namespace preheat::translator
