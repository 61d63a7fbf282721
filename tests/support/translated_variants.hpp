#pragma once

#include "host/core/plugins/translator.hpp"
#include "tests/bench/material_variants.hpp"
#include "tests/support/scratch_cache.hpp"

#include <span>

namespace preheat::test {

// Variants of one material, as glslang makes them: one for each set of features.
inline std::vector<Stage> translated_variants(std::span<const uint8_t> feature_sets) {
    constexpr uint32_t material = 4;
    const ScratchCache parts;
    const plugins::Translators translators{parts.plugin_list, parts.config};
    const std::string source = bench::source_of(material);
    const Program program{{"glsl", PREHEAT_STAGE_FRAGMENT}, source};
    std::vector<Stage> made;
    for (const uint8_t features : feature_sets) {
        made.push_back(translators.for_format("glsl").translate(program, [&](const Question& question) -> Answer {
            if (question.topic == PREHEAT_TOPIC_INCLUDE) {
                return {PREHEAT_REPLY_GIVEN, *bench::included_file(question.name)};
            }
            const bool is_on = bench::Variant{material, features}.defines(question.name);
            return is_on ? Answer{PREHEAT_REPLY_GIVEN, "1"} : Answer{PREHEAT_REPLY_NONE, {}};
        }));
    }
    return made;
}

} // namespace preheat::test
