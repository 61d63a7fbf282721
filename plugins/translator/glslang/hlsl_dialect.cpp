#include "hlsl_dialect.hpp"

#include "text.hpp"

#include <algorithm>
#include <set>

namespace preheat::translator {
namespace {

// Each of these words fails any source that has it.
constexpr std::array<std::pair<std::string_view, const char*>, 16> missing_features{{
    {"template", "templates"},
    {"enum", "enums"},
    {"operator", "overloaded operators"},
    {"using", "\"using\""},
    {"sizeof", "sizeof"},
    {"NonUniformResourceIndex", "NonUniformResourceIndex"},
    {"ResourceDescriptorHeap", "descriptor heaps"},
    {"SamplerDescriptorHeap", "descriptor heaps"},
    {"RaytracingAccelerationStructure", "ray tracing"},
    {"RayQuery", "ray queries"},
    {"RasterizerOrderedBuffer", "rasterizer ordered views"},
    {"RasterizerOrderedByteAddressBuffer", "rasterizer ordered views"},
    {"RasterizerOrderedStructuredBuffer", "rasterizer ordered views"},
    {"RasterizerOrderedTexture2D", "rasterizer ordered views"},
    {"FeedbackTexture2D", "sampler feedback"},
    {"sampler_state", "Direct3D 9 samplers"},
}};

void replace_unsigned(TokenEditor& source) {
    for (size_t at = 0; at != source.size(); ++at) {
        if (source[at] != "unsigned") {
            continue;
        }
        const std::string_view next = source[at + 1];
        if (next.substr(0, next.find_first_of("1234")) == "int") {
            source.erase(at, at);
            source.replace(at + 1, 'u' + std::string{next});
        } else {
            source.replace(at, "uint");
        }
    }
}

// HLSL 2021 has these functions for what the operators of older HLSL do with vectors. Returns a macro for each that the
// source calls and does not declare.
std::string logical_functions_for(const TokenEditor& source) {
    constexpr std::array<std::pair<std::string_view, const char*>, 3> functions{{
        {"select", "#define select(condition, a, b) ((condition) ? (a) : (b))\n"},
        {"and", "#define and(a, b) ((a) && (b))\n"},
        {"or", "#define or(a, b) ((a) || (b))\n"},
    }};
    std::string macros;
    for (const auto& [name, macro] : functions) {
        bool is_called = false;
        bool is_declared = false;
        for (size_t at = 0; at != source.size(); ++at) {
            if (source[at] == name && source[at + 1] == "(") {
                is_called = true;
                is_declared = is_declared || (source.depth(at) == 0 && source[at - 1] == ">") ||
                              (is_identifier(source[at - 1]) && !is_among(source[at - 1], {"return", "else"}));
            }
        }
        macros += is_called && !is_declared ? macro : "";
    }
    return macros;
}

// The place of the first of `tokens` from `at` on, outside brackets and the annotations of an effect.
size_t next_of(const TokenEditor& source, size_t at, std::initializer_list<std::string_view> tokens) {
    for (int annotations = 0; at < source.size() && (annotations != 0 || !is_among(source[at], tokens)); ++at) {
        annotations += static_cast<int>(source[at] == "<") - static_cast<int>(source[at] == ">");
        at = is_among(source[at], {"(", "[", "{"}) ? source.closing(at) : at;
    }
    return at;
}

// They are for the effects library at run time, and no shader depends on them.
void erase_techniques_and_states(TokenEditor& source) {
    std::set<std::string_view> own_types;
    for (size_t at = 0; at < source.size(); ++at) {
        const std::string_view word = source[at];
        if (source[at - 1] == "struct") {
            own_types.insert(word);
        }
        if (source.depth(at) != 0 || !is_among(source[at - 1], {"", ";", "}"}) || own_types.contains(word)) {
            continue;
        }
        const size_t first = at;
        if (is_among(lower_case(word), {"technique", "technique10", "technique11", "fxgroup"})) {
            at = source.closing(next_of(source, at, {"{"}));
            source.erase(first, source[at + 1] == ";" ? at + 1 : at);
        } else if (is_among(word, {"BlendState", "DepthStencilState", "RasterizerState", "VertexShader", "HullShader",
                                   "DomainShader", "GeometryShader", "PixelShader", "ComputeShader"}) &&
                   source[at + 2] != "(") {
            at = next_of(source, at, {";"});
            source.erase(first, at);
        } else if (is_among(word, {"SamplerState", "SamplerComparisonState"}) && source[at + 2] != "(") {
            if (at = next_of(source, at, {"{", ";", "="}); source[at] == "{") {
                source.erase(at, source.closing(at));
            }
        }
    }
}

// Its outputs have the semantics POSITION and COLOR, which glslang would take for ordinary values without a word.
bool is_direct3d9_effect(const TokenEditor& source) {
    bool has_old_profile = false;
    for (size_t at = 0; at != source.size(); ++at) {
        if (source[at] == ":" && lower_case(source[at + 1]).starts_with("sv_")) {
            return false;
        }
        has_old_profile = has_old_profile ||
                          (source[at] == "compile" &&
                           is_among(source[at + 1].substr(0, 4), {"vs_1", "vs_2", "vs_3", "ps_1", "ps_2", "ps_3"}));
    }
    return has_old_profile;
}

const char* missing_feature_in(const TokenEditor& source) {
    for (size_t at = 0; at != source.size(); ++at) {
        const auto row =
            std::ranges::find_if(missing_features, [&](const auto& one) { return one.first == source[at]; });
        if (row != missing_features.end()) {
            return row->second;
        }
        if (source[at] == "." && is_among(source[at + 1], {"Load", "Store"}) && source[at + 2] == "<") {
            return "Load<T> or Store<T>";
        }
    }
    return nullptr;
}

} // namespace

Status adapt_hlsl(std::string_view preprocessed, AdaptedHlsl& adapted) {
    TokenEditor source{preprocessed};
    if (is_direct3d9_effect(source)) {
        return failure(
            "it is an effect for Direct3D 9, which no translator reads. Port it to shader model 4 or later.");
    }
    // A declaration of buffers is copied, and must have its "unsigned" replaced before that.
    replace_unsigned(source);
    erase_techniques_and_states(source);
    const std::string macros = logical_functions_for(source);
    const std::string plain = source.result();
    TokenEditor with_arrays = plain.empty() ? std::move(source) : TokenEditor{plain};
    if (const Status status = split_buffer_arrays(with_arrays, adapted.buffer_arrays); !status.ok()) {
        return failure(status.message + ' ' + hlsl_remedy);
    }
    adapted.text = adapted.buffer_arrays.empty() ? plain : with_arrays.result();
    if (!macros.empty()) {
        // The preprocessed text has a #line before its first token.
        adapted.text = macros + (adapted.text.empty() ? std::string{preprocessed} : adapted.text);
    }
    return {};
}

std::string cause_of_errors(std::string_view preprocessed) {
    const char* feature = missing_feature_in(TokenEditor{preprocessed});
    return feature != nullptr ? std::string{"glslang's HLSL has no "} + feature + '.'
                              : "If fxc or dxc accepts this, the cause is glslang's older dialect of HLSL.";
}

std::string with_advice(std::string errors, std::string_view cause) {
    const size_t end = std::min(errors.find('\n'), errors.size());
    std::string advice = errors.substr(0, end).ends_with('.') ? " " : ". ";
    return errors.insert(end, advice.append(cause).append(" ").append(hlsl_remedy));
}

} // namespace preheat::translator
