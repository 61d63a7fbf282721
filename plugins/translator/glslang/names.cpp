#include "names.hpp"

#include "text.hpp"

#include <algorithm>

namespace preheat::translator {
namespace {

constexpr preheat_stage_kind unknown = PREHEAT_STAGE_UNKNOWN;
constexpr size_t none = std::string_view::npos;

// Each list has a space before and after every word.
struct StageWords {
    preheat_stage_kind stage;
    std::string_view extension;        // glslang's own.
    std::string_view other_extensions; // Other kinds of file have them too.
    std::string_view words;            // In names of files and functions, in pragmas and in attributes.
};

constexpr std::array<StageWords, 14> stage_words{{
    {PREHEAT_STAGE_VERTEX, " vert ", " vs vsh vp glslv vshader ", " vert vs vsh vp vertex "},
    {PREHEAT_STAGE_TESS_CONTROL, " tesc ", " tcs hs ", " tesc tcs hs hull tesscontrol "},
    {PREHEAT_STAGE_TESS_EVALUATION, " tese ", " tes ds ", " tese tes ds domain tesseval tessevaluation "},
    {PREHEAT_STAGE_GEOMETRY, " geom ", " gs gsh glslg ", " geom gs gsh geometry "},
    {PREHEAT_STAGE_FRAGMENT, " frag ", " fs fsh fp glslf fshader ps psh ", " frag fs fsh fp ps fragment pixel "},
    {PREHEAT_STAGE_COMPUTE, " comp ", " cs csh ", " comp cs csh compute "},
    {PREHEAT_STAGE_TASK, " task ", "", " task as amplification "},
    {PREHEAT_STAGE_MESH, " mesh ", "", " mesh ms "},
    {PREHEAT_STAGE_RAY_GENERATION, " rgen ", "", " rgen raygen raygeneration "},
    {PREHEAT_STAGE_INTERSECTION, " rint ", "", " rint intersect intersection "},
    {PREHEAT_STAGE_ANY_HIT, " rahit ", "", " rahit anyhit "},
    {PREHEAT_STAGE_CLOSEST_HIT, " rchit ", "", " rchit closest closesthit "},
    {PREHEAT_STAGE_MISS, " rmiss ", "", " rmiss miss "},
    {PREHEAT_STAGE_CALLABLE, " rcall ", "", " rcall callable "},
}};

preheat_stage_kind stage_in(std::string_view StageWords::*list, std::string_view word) {
    const std::string spaced = " " + lower_case(word) + " ";
    for (const StageWords& row : stage_words) {
        if ((row.*list).find(spaced) != none) {
            return row.stage;
        }
    }
    return unknown;
}

// Models and to-do lists are named so too.
bool is_everyday_word(preheat_stage_kind stage) {
    return stage == PREHEAT_STAGE_MESH || stage == PREHEAT_STAGE_TASK;
}

// By extension.
constexpr std::array<std::pair<std::string_view, const char*>, 9> other_languages{{
    {"cg", "Cg"},
    {"cgfx", "Cg"},
    {"compute", "Unity's compute shaders"},
    {"gdshader", "Godot's shading language"},
    {"metal", "Metal"},
    {"shader", "an engine's .shader files"},
    {"slang", "Slang"},
    {"usf", "Unreal's shader sources"},
    {"wgsl", "WGSL"},
}};

bool matches(std::string_view pattern, std::string_view name) {
    size_t at = 0;
    size_t star = none;
    size_t after_star = 0;
    for (size_t i = 0; i != name.size();) {
        if (at != pattern.size() && pattern[at] == '*') {
            star = at++;
            after_star = i;
        } else if (at != pattern.size() && (pattern[at] == '?' || pattern[at] == name[i])) {
            ++at;
            ++i;
        } else if (star != none) {
            at = star + 1;
            i = ++after_star;
        } else {
            return false;
        }
    }
    return pattern.find_first_not_of('*', at) == none;
}

FileName read_extension(std::string_view stem, const std::string& extension) {
    if (extension == "glsl" || extension == "hlsl") {
        const size_t inner_dot = stem.rfind('.');
        const auto stage = inner_dot == none ? unknown : stage_in(&StageWords::extension, stem.substr(inner_dot + 1));
        return {extension == "glsl" ? Language::glsl : Language::hlsl, stage != unknown ? stage : stage_hinted_by(stem),
                stage != unknown};
    }
    if (extension == "fx") {
        return {.language = Language::hlsl, .stage = stage_hinted_by(stem), .is_shared_extension = true};
    }
    if (const auto stage = stage_in(&StageWords::extension, extension); stage != unknown) {
        return {Language::glsl_or_hlsl, stage, !is_everyday_word(stage), is_everyday_word(stage)};
    }
    if (const auto stage = stage_in(&StageWords::other_extensions, extension); stage != unknown) {
        return {Language::glsl_or_hlsl, stage, false, true};
    }
    const auto other = std::ranges::find_if(other_languages, [&](const auto& row) { return row.first == extension; });
    return {.is_shared_extension = true, .other_language = other != other_languages.end() ? other->second : nullptr};
}

} // namespace

preheat_stage_kind stage_called(std::string_view word) {
    return stage_in(&StageWords::words, word);
}

preheat_stage_kind stage_hinted_by(std::string_view stem) {
    constexpr std::string_view separators = "._- ";
    if (constexpr std::string_view filler = "shader"; lower_case(stem).ends_with(filler)) {
        stem.remove_suffix(filler.size());
        stem = stem.substr(0, stem.find_last_not_of(separators) + 1);
    }
    constexpr std::string_view capitals = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
    for (const std::string_view word :
         {stem.substr(stem.find_last_of(separators) + 1), stem.substr(stem.find_last_not_of(capitals) + 1),
          stem.substr(std::min(stem.find_last_of(capitals), stem.size())),
          stem.substr(0, stem.find_first_of(separators))}) {
        const preheat_stage_kind stage = stage_called(word);
        if (stage != unknown && (!is_everyday_word(stage) || word.size() == 2)) {
            return stage;
        }
    }
    return unknown;
}

preheat_stage_kind stage_of_function(std::string_view name) {
    std::string word = lower_case(name);
    std::erase(word, '_');
    if (word.starts_with("main")) {
        return stage_called(word.substr(4));
    }
    if (word.ends_with("main")) {
        return stage_called(word.substr(0, word.size() - 4));
    }
    return name.size() == 2 && name[1] == 'S' ? stage_called(name) : unknown;
}

std::optional<FileFormat> read_file_format(std::string_view pattern, std::string_view value) {
    const size_t colon = value.find(':');
    const std::string format = lower_case(value.substr(0, colon));
    FileFormat rule{lower_case(pattern), format == "glsl"   ? Language::glsl
                                         : format == "hlsl" ? Language::hlsl
                                                            : Language::none};
    if (colon != none) {
        std::string stage{value.substr(colon + 1)};
        std::erase(stage, '_');
        rule.stage = stage_called(stage);
    }
    const bool is_valid = !pattern.empty() && pattern.find_first_of("/\\") == none &&
                          (rule.language != Language::none || format == "none") &&
                          (colon == none || rule.stage != unknown);
    return is_valid ? std::optional{rule} : std::nullopt;
}

FileName read_file_name(std::string_view name, const std::vector<FileFormat>& formats) {
    const size_t dot = name.rfind('.');
    const std::string_view stem = name.substr(0, dot);
    const FileName by_extension = dot == none ? FileName{} : read_extension(stem, lower_case(name.substr(dot + 1)));
    const auto rule =
        std::ranges::find_if(formats, [&](const FileFormat& one) { return matches(one.pattern, lower_case(name)); });
    if (rule == formats.end()) {
        return by_extension;
    }
    if (rule->stage != unknown) {
        return {rule->language, rule->stage, true};
    }
    return {rule->language, by_extension.stage != unknown ? by_extension.stage : stage_hinted_by(stem),
            by_extension.is_certain};
}

} // namespace preheat::translator
