#pragma once
#include <preheat/plugin.hpp>

namespace preheat::translator {

// The #version directive, as a part of `text`. Empty if there is none.
std::string_view version_directive(std::string_view text);

// Given a version that it cannot use, glslang picks another. If its built-in functions do not parse under that one, it
// prints them all to standard output. So no such version may reach it.
Status check_version(std::string_view directive, preheat_stage_kind stage);

} // namespace preheat::translator
