#include "derived_stages.hpp"

#include <preheat/translator.hpp>

#include <algorithm>
#include <cstring>
#include <mutex>

namespace preheat::bench {
namespace {

// A module's third word names the tool that made it.
constexpr size_t generator_at = 2 * sizeof(uint32_t);

class Deriver {
public:
    static constexpr const char* formats = derived_format;
    static constexpr const char* code_id = "1";

    Status translate(const preheat_program& program, const Questions& host, const preheat_stage_sinks& stage) const {
        uint32_t copy = 0;
        std::memcpy(&copy, program.bytes.data, sizeof copy);
        // All variants of a material ask the same.
        const std::vector<Translation>& variants = originals()[copy % original_programs];
        std::vector<bool> given;
        for (const Translation::Step& step : variants.at(0).steps) {
            given.push_back(host.ask({step.topic.c_str(), step.name.c_str()}).reply == PREHEAT_REPLY_GIVEN);
        }
        const auto original = std::ranges::find_if(variants, [&](const Translation& variant) {
            return std::ranges::equal(variant.steps, given, {}, &Translation::Step::was_given);
        });
        if (original == variants.end()) {
            return failure("no original got these answers");
        }
        std::string spirv = original->spirv;
        std::memcpy(&spirv.at(generator_at), &copy, sizeof copy);
        write(stage.spirv, spirv);
        return {};
    }
};

} // namespace

std::array<std::vector<Translation>, original_programs>& originals() {
    static std::array<std::vector<Translation>, original_programs> translations;
    return translations;
}

std::vector<Variant> derived_variants_of(uint32_t program) {
    std::vector<Variant> variants = variants_of(program % original_programs);
    for (Variant& variant : variants) {
        variant.program = program;
    }
    return variants;
}

std::string derived_source_of(uint32_t program) {
    static std::array<std::once_flag, original_programs> made;
    static std::array<std::string, original_programs> sources;
    const uint32_t original = program % original_programs;
    std::call_once(made[original], [&] { sources[original] = source_of(original); });
    return std::string{reinterpret_cast<const char*>(&program), sizeof program} + sources[original];
}

} // namespace preheat::bench

PREHEAT_TRANSLATOR(preheat::bench::Deriver, "derived", "1.0.0")
