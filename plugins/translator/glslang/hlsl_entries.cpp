#include "hlsl_entries.hpp"

#include "names.hpp"

#include <algorithm>

namespace preheat::translator {
namespace {

constexpr auto unknown = PREHEAT_STAGE_UNKNOWN;

preheat_stage_kind stage_by_attributes(const HlslFunction& function, preheat_stage_kind named) {
    const std::set<std::string>& attributes = function.attributes;
    if (const auto declared = stage_called(function.declared_stage); declared != unknown) {
        return declared;
    }
    if (attributes.contains("numthreads")) {
        return attributes.contains("outputtopology") ? PREHEAT_STAGE_MESH
               : named == PREHEAT_STAGE_TASK         ? PREHEAT_STAGE_TASK
                                                     : PREHEAT_STAGE_COMPUTE;
    }
    if (attributes.contains("maxvertexcount")) {
        return PREHEAT_STAGE_GEOMETRY;
    }
    if (attributes.contains("domain")) {
        return attributes.contains("patchconstantfunc") ? PREHEAT_STAGE_TESS_CONTROL : PREHEAT_STAGE_TESS_EVALUATION;
    }
    return unknown;
}

// Helpers take and return the same structs as entry points, so the semantics must fit one stage and no helper.
preheat_stage_kind stage_by_semantics(const HlslFunction& function, bool lacks_includes) {
    const Semantics& inputs = function.inputs;
    const Semantics& outputs = function.outputs;
    if (function.has_plain_value || outputs.sv_tess_factor) {
        return unknown;
    }
    const preheat_stage_kind hinted = stage_hinted_by(function.name);
    if (outputs.sv_pixel_output && (function.has_return_semantic || inputs.any || hinted == PREHEAT_STAGE_FRAGMENT)) {
        return PREHEAT_STAGE_FRAGMENT;
    }
    if (inputs.sv_thread) {
        // A macro may hide its [numthreads].
        return function.name == "main" || hinted == PREHEAT_STAGE_COMPUTE ? PREHEAT_STAGE_COMPUTE : unknown;
    }
    if ((hinted == PREHEAT_STAGE_VERTEX || hinted == PREHEAT_STAGE_FRAGMENT) &&
        (function.has_unknown_type ? lacks_includes || function.has_return_semantic : inputs.any || outputs.any)) {
        return hinted;
    }
    const bool is_certain = function.name == "main" || function.has_return_semantic;
    if (!is_certain && (function.has_unknown_type || !inputs.any)) {
        return unknown;
    }
    if (outputs.sv_position || outputs.position) {
        return is_certain || !inputs.sv_position ? PREHEAT_STAGE_VERTEX : unknown;
    }
    return outputs.sv_pixel_output || (is_certain && (outputs.colour || (inputs.sv_position && !outputs.any)))
               ? PREHEAT_STAGE_FRAGMENT
               : unknown;
}

preheat_stage_kind stage_of(const HlslFunction& function, const HlslOutline& outline, preheat_stage_kind file_stage) {
    const preheat_stage_kind named = function.name == "main" ? file_stage : stage_of_function(function.name);
    if (const auto stage = stage_by_attributes(function, named); stage != unknown) {
        return stage;
    }
    if (const auto profile = outline.profiles.find(function.name); profile != outline.profiles.end()) {
        if (const auto stage = stage_called(profile->second.substr(0, 2)); stage != unknown) {
            return stage;
        }
    }
    // An effect's passes name their entry points as if they called them.
    if (named != unknown || (outline.called.contains(function.name) && !outline.profiles.contains(function.name))) {
        return named;
    }
    return stage_by_semantics(function, !outline.unread_include.empty());
}

} // namespace

std::vector<Entry> entries_of(const HlslOutline& outline, preheat_stage_kind file_stage) {
    std::vector<Entry> own;
    std::vector<Entry> included;
    std::set<std::pair<bool, std::string_view>> seen; // Both branches of an #if may define one.
    for (const HlslFunction& function : outline.functions) {
        const preheat_stage_kind stage = stage_of(function, outline, file_stage);
        if (stage != unknown && seen.emplace(function.is_included, function.name).second) {
            (function.is_included ? included : own).push_back({std::string{function.name}, stage});
        }
    }
    // Files that include the same entry points choose among them with macros, and are named for what they choose.
    if (std::ranges::count(included, file_stage, &Entry::stage) != 0) {
        std::erase_if(included, [&](const Entry& entry) { return entry.stage != file_stage; });
    }
    return own.empty() ? included : own;
}

bool has_undecided_function(const HlslOutline& outline, preheat_stage_kind file_stage) {
    return std::ranges::any_of(outline.functions, [&](const HlslFunction& function) {
        return function.has_unknown_type && !function.has_plain_value && !outline.called.contains(function.name) &&
               stage_of(function, outline, file_stage) == unknown;
    });
}

} // namespace preheat::translator
