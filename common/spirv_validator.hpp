// Validates SPIR-V by the same rules for the shipped translators and for `preheat plugins check`.
#pragma once
#include <preheat/plugin.hpp>

#include <span>
#include <vector>

namespace preheat::translator {

using Words = std::vector<uint32_t>;

inline constexpr size_t header_words = 5;

// Calls `visit(opcode, words)` for each instruction of a module that is well formed.
template <class Visit> void for_each_instruction(const Words& module, Visit visit) {
    for (size_t at = header_words; at < module.size(); at += module[at] >> 16) {
        visit(module[at] & 0xffff, std::span{module}.subspan(at, module[at] >> 16));
    }
}

// Accepts what some Vulkan device could. Whether this device can is for the host to say. A module that the validator
// refuses is PREHEAT_UNSUPPORTED if it has a version, extension, capability or opcode that the validator does not know.
Status validate(const Words& module);

// Changes each OpSource language that SPIRV-Tools would refuse to Unknown. A language has no effect on what the module
// does. `module` is well formed.
void forget_unknown_source_languages(Words& module);

} // namespace preheat::translator
