#pragma once
#include "ir.hpp"

#include <preheat/translator.hpp>

namespace console {

// Follows a program from its start, and asks about each thing that it meets. What is skipped is not asked about, so it
// can change without making another record. Throws on a bad program or answer.
Ir decode(const preheat_program& program, const preheat::Questions& questions);

} // namespace console
