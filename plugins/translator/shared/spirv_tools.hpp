// What the translators do with SPIRV-Tools.
#pragma once
#include "spirv_validator.hpp"

namespace preheat::translator {

inline constexpr TextSetting optimize_setting{
    .key = "optimize",
    .fallback = "off",
    .choices = "off|performance|size",
    .label = "Optimise SPIR-V",
    .help =
        "How to optimise the SPIR-V before the driver compiles it. Optimising makes translation several times slower."};

inline std::string_view bytes_in(const Words& words) {
    return {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(uint32_t)};
}

struct Passes {
    bool legalize = false; // SPIR-V straight from HLSL is not yet valid for Vulkan.
    bool drop_unused_resources = false;
    std::string_view optimize = "off"; // A choice of `optimize_setting`.
};

// Costs nothing if no pass is asked for. It validates neither its input nor its result.
Status run_passes(Words& module, const Passes& passes);

} // namespace preheat::translator
