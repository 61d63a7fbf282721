#pragma once
#include <fmt/core.h>

#include <string>

namespace preheat {

std::string format_with(fmt::string_view pattern, fmt::format_args arguments);

// fmt::format, without compiling fmt into every file.
template <class... Argument> std::string format(fmt::format_string<Argument...> pattern, Argument&&... arguments) {
    return format_with(pattern, fmt::make_format_args(arguments...));
}

} // namespace preheat
