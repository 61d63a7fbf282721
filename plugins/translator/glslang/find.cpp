#include "find.hpp"

#include "source.hpp"
#include "text.hpp"
#include "version.hpp"

#include <algorithm>
#include <set>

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
    {PREHEAT_STAGE_TESS_CONTROL, " tesc ", " tcs ", " tesc tcs hs hull tesscontrol "},
    {PREHEAT_STAGE_TESS_EVALUATION, " tese ", " tes ", " tese tes ds domain tesseval "},
    {PREHEAT_STAGE_GEOMETRY, " geom ", " gs gsh glslg ", " geom gs gsh geometry "},
    {PREHEAT_STAGE_FRAGMENT, " frag ", " fs fsh fp glslf fshader ", " frag fs fsh fp ps fragment pixel "},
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

preheat_stage_kind stage_called(std::string_view word) {
    return stage_in(&StageWords::words, word);
}

// Models and to-do lists are named so too.
bool is_everyday_word(preheat_stage_kind stage) {
    return stage == PREHEAT_STAGE_MESH || stage == PREHEAT_STAGE_TASK;
}

// "sky_vs", "vs_sky", "SkyVS", "vertex", "sky_vertex_shader", "VertexShader"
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

// What a file's name says.
struct Name {
    const char* format = nullptr; // Null if it is no source.
    preheat_stage_kind stage = unknown;
    bool is_certain = false; // Else a header or another kind of file could have this name.
    bool is_shared_extension = false;
};

Name read_name(std::string_view name) {
    const size_t dot = name.rfind('.');
    if (dot == none) {
        return {};
    }
    const std::string extension = lower_case(name.substr(dot + 1));
    const std::string_view stem = name.substr(0, dot);
    if (extension == "glsl" || extension == "hlsl") {
        const char* format = extension == "glsl" ? "glsl" : "hlsl";
        const size_t inner_dot = stem.rfind('.');
        const auto stage = inner_dot == none ? unknown : stage_in(&StageWords::extension, stem.substr(inner_dot + 1));
        return {format, stage != unknown ? stage : stage_hinted_by(stem), stage != unknown};
    }
    if (const auto stage = stage_in(&StageWords::extension, extension); stage != unknown) {
        return {"glsl", stage, !is_everyday_word(stage), is_everyday_word(stage)};
    }
    const auto stage = stage_in(&StageWords::other_extensions, extension);
    return {stage != unknown ? "glsl" : nullptr, stage, false, true};
}

bool defines_main(std::string_view text) {
    Lexer lexer{text};
    std::string_view previous;
    for (Tokens line; lexer.next_line(line);) {
        for (const std::string_view token : line) {
            if (std::exchange(previous, token) == "void" && token == "main") {
                return true;
            }
        }
    }
    return false;
}

// "VSMain", "main_ps", "PS"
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

struct Entry {
    std::string_view name;
    preheat_stage_kind stage = unknown;
};

// `head` is what stands before a '{' at the top level of HLSL: attributes, a type, a name and parameters.
Entry entry_of(const Tokens& head, preheat_stage_kind file_stage) {
    std::set<std::string> attributes;
    preheat_stage_kind declared = unknown;
    std::string_view name;
    int depth = 0;
    for (size_t i = 0; i + 2 < head.size() && name.empty(); ++i) {
        depth += static_cast<int>(head[i] == "[") - static_cast<int>(head[i] == "]");
        if (head[i] == "[") {
            attributes.insert(lower_case(head[i + 1]));
            if (head[i + 1] == "shader" && i + 3 < head.size()) {
                declared = stage_called(head[i + 3].substr(1, head[i + 3].size() - 2));
            }
        } else if (depth == 0 && head[i] != ":" && is_identifier(head[i + 1]) && head[i + 2] == "(") {
            name = head[i + 1];
        }
    }
    const preheat_stage_kind named = name == "main" ? file_stage : stage_of_function(name);
    if (declared != unknown) {
        return {name, declared};
    }
    if (attributes.contains("numthreads")) {
        return {name, attributes.contains("outputtopology") ? PREHEAT_STAGE_MESH
                      : named == PREHEAT_STAGE_TASK         ? PREHEAT_STAGE_TASK
                                                            : PREHEAT_STAGE_COMPUTE};
    }
    if (attributes.contains("maxvertexcount")) {
        return {name, PREHEAT_STAGE_GEOMETRY};
    }
    if (attributes.contains("domain")) {
        return {name,
                attributes.contains("patchconstantfunc") ? PREHEAT_STAGE_TESS_CONTROL : PREHEAT_STAGE_TESS_EVALUATION};
    }
    return {name, named};
}

std::vector<Entry> hlsl_entries(std::string_view text, preheat_stage_kind file_stage) {
    std::vector<Entry> entries;
    std::set<std::string_view> seen; // Both branches of an #if may define one.
    Lexer lexer{text};
    Tokens head;
    int depth = 0;
    for (Tokens line; lexer.next_line(line);) {
        if (line[0] == "#") {
            continue;
        }
        for (const std::string_view token : line) {
            if (token == "{" && depth++ == 0) {
                const Entry entry = entry_of(head, file_stage);
                if (!entry.name.empty() && entry.stage != unknown && seen.insert(entry.name).second) {
                    entries.push_back(entry);
                }
            } else if (token == "}" || token == ";") {
                depth -= static_cast<int>(token == "}" && depth != 0);
                head.clear();
            } else if (depth == 0) {
                head.push_back(token);
            }
        }
    }
    return entries;
}

std::vector<Entry> entries_in(std::string_view text, const Name& name) {
    const preheat_stage_kind declared = pragma_stage(text);
    const preheat_stage_kind stage = declared != unknown ? declared : name.stage;
    const bool is_hlsl = name.format == std::string_view{"hlsl"};
    if (is_hlsl) {
        if (auto entries = hlsl_entries(text, stage); !entries.empty()) {
            return entries;
        }
    }
    if (stage != unknown && (declared != unknown || name.is_certain || (!is_hlsl && defines_main(text)) ||
                             (name.is_shared_extension && !version_directive(text).empty()))) {
        return {{"main", stage}};
    }
    return {};
}

} // namespace

preheat_stage_kind pragma_stage(std::string_view text) {
    if (text.find("shader_stage") == none) {
        return unknown;
    }
    Lexer lexer{text};
    for (Tokens line; lexer.next_line(line);) {
        if (is_directive(line, "pragma") && line.size() >= 5 && line[2] == "shader_stage") {
            return stage_called(line[4]);
        }
    }
    return unknown;
}

Status find_sources(const preheat_file_piece& piece, const Finds& finds, uint64_t& resume) {
    resume = PREHEAT_FIND_DONE;
    const Name name = read_name(piece.name);
    if (name.format == nullptr) {
        return {};
    }
    const std::string_view bytes = view(piece.bytes);
    if (bytes.size() > max_source_bytes) {
        return name.is_shared_extension ? Status{} : failure(source_too_large);
    }
    // UTF-16 is found as a program, so that its translation can say what is wrong.
    std::string narrowed;
    std::string_view text = bytes;
    if (is_utf16(bytes)) {
        std::copy_if(bytes.begin(), bytes.end(), std::back_inserter(narrowed),
                     [](char sign) { return sign != '\0' && static_cast<uint8_t>(sign) < 0x80; });
        text = narrowed;
    }
    if (!trim_source(text).ok() || text.empty()) {
        return {};
    }
    if (piece.ends_file == 0) {
        resume = 0;
        return {};
    }
    for (const Entry& entry : entries_in(text, name)) {
        finds.add(0, name.format, entry.stage, bytes, entry.name == "main" ? "" : std::string{entry.name}.c_str());
    }
    return {};
}

} // namespace preheat::translator
