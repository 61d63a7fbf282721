#include "find.hpp"

#include "hlsl_entries.hpp"
#include "source.hpp"
#include "version.hpp"

#include <algorithm>

namespace preheat::translator {
namespace {

constexpr preheat_stage_kind unknown = PREHEAT_STAGE_UNKNOWN;
constexpr size_t none = std::string_view::npos;

constexpr const char* stage_is_unknown = "the stage of \"main\" is not known. Add #pragma shader_stage(...), or give "
                                         "it in translator.glslang.file_formats.";

// The programs in a source, or why it has none although it looks like a shader.
struct Programs {
    const char* format = nullptr;
    std::vector<Entry> entries;
    std::string why_none;
};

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

// Godot keeps all stages in one file, under lines such as "#[vertex]".
bool has_godot_sections(std::string_view text) {
    if (text.find("#[") == none) {
        return false;
    }
    Lexer lexer{text};
    for (Tokens line; lexer.next_line(line);) {
        if (is_directive(line, "[") && line.size() == 4 && stage_called(line[2]) != unknown) {
            return true;
        }
    }
    return false;
}

Programs glsl_programs(std::string_view text, const FileName& name) {
    if (has_godot_sections(text)) {
        return {.why_none = "it is Godot's GLSL, which only Godot can complete"};
    }
    if (name.stage == unknown) {
        return {.why_none = defines_main(text) ? stage_is_unknown : ""};
    }
    if (name.is_certain || defines_main(text) || (name.is_shared_extension && !version_directive(text).empty())) {
        return {"glsl", {{"main", name.stage}}};
    }
    return {};
}

Programs hlsl_programs(std::string_view text, const FileName& name, const preheat_answerer* host) {
    const HlslOutline own{text};
    if (own.includes_reshade) {
        return {.why_none = "no translator reads ReShade's effects"};
    }
    std::vector<Entry> entries = entries_of(own, name.stage);
    // The entry point, or the structs that tell its stage, may be in another file. A header is not worth that search.
    const bool may_be_incomplete = entries.empty() ? !own.is_header : has_undecided_function(own, name.stage);
    if (!may_be_incomplete && !entries.empty()) {
        return {"hlsl", std::move(entries)};
    }
    const HlslOutline whole{text, may_be_incomplete ? HlslOutline::Includes::read : HlslOutline::Includes::ignore,
                            host};
    entries = entries_of(whole, name.stage);
    if (!entries.empty()) {
        return {"hlsl", std::move(entries)};
    }
    // A translation looks for includes in more places, and names one that is missing.
    const bool only_sets_up_include = !whole.unread_include.empty() && own.ends_with_include && own.functions.empty();
    if (name.stage != unknown && (name.is_certain || only_sets_up_include)) {
        return {"hlsl", {{"main", name.stage}}};
    }
    if (std::ranges::any_of(whole.functions, [](const HlslFunction& function) { return function.name == "main"; })) {
        return {.why_none = stage_is_unknown};
    }
    if (!whole.unread_include.empty()) {
        return {.why_none = "it has no entry point of its own, and the scan could not look into its include \"" +
                            whole.unread_include +
                            "\". If it is a shader, give its stage in translator.glslang.file_formats."};
    }
    return {.why_none = own.has_technique ? "no entry point of its techniques was found" : ""};
}

Programs programs_in(std::string_view text, FileName name, const preheat_answerer* host) {
    if (const preheat_stage_kind declared = pragma_stage(text); declared != unknown) {
        name.stage = declared;
        name.is_certain = true;
    }
    const bool is_hlsl =
        name.language == Language::hlsl || (name.language == Language::glsl_or_hlsl &&
                                            version_directive(text).empty() && HlslOutline{text}.is_surely_hlsl());
    return is_hlsl ? hlsl_programs(text, name, host) : glsl_programs(text, name);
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

Status find_sources(const preheat_file_piece& piece, const std::vector<FileFormat>& formats, const Finds& finds,
                    uint64_t& resume) {
    resume = PREHEAT_FIND_DONE;
    const FileName name = read_file_name(piece.name, formats);
    if (name.language == Language::none && name.other_language == nullptr) {
        return {};
    }
    const std::string_view bytes = view(piece.bytes);
    if (bytes.size() > max_source_bytes) {
        return name.is_shared_extension ? Status{} : failure(source_too_large);
    }
    std::string converted;
    std::string_view text = bytes;
    if (!decode_source(text, converted).ok()) {
        // Wide text that cannot be converted is found as a program, so that its translation can say what is wrong.
        std::string narrowed;
        if (is_utf16(bytes) && converted.empty()) {
            std::copy_if(bytes.begin(), bytes.end(), std::back_inserter(narrowed),
                         [](char sign) { return sign != '\0' && static_cast<uint8_t>(sign) < 0x80; });
        }
        converted = std::move(narrowed);
        text = converted;
    }
    if (text.empty()) {
        return {};
    }
    if (name.other_language != nullptr) {
        pass_over(piece, std::string{"no translator reads "} + name.other_language);
        return {};
    }
    if (piece.ends_file == 0) {
        resume = 0;
        return {};
    }
    const Programs programs = programs_in(text, name, includes_of(piece));
    for (const Entry& entry : programs.entries) {
        finds.add(0, programs.format, entry.stage, bytes, entry.name == "main" ? "" : entry.name.c_str());
    }
    if (!programs.why_none.empty()) {
        pass_over(piece, programs.why_none);
    }
    return {};
}

} // namespace preheat::translator
