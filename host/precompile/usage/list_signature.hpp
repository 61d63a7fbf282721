#pragma once
#include <string_view>

namespace preheat::precompile {

// Every list's file starts with these bytes.
inline constexpr std::string_view list_signature = "preheat list\n";

} // namespace preheat::precompile
