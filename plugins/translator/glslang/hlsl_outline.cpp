#include "hlsl_outline.hpp"

#include "text.hpp"

#include <preheat/translator.hpp>

#include <algorithm>

namespace preheat::translator {
namespace {

constexpr size_t max_asked_paths = 256;
constexpr int max_include_depth = 16;

// "float", "uint3", "half4x4"
bool is_number_type(std::string_view type) {
    return is_among(type.substr(0, type.find_first_of("0123456789")),
                    {"bool", "double", "dword", "float", "half", "int", "matrix", "min", "uint", "vector"});
}

bool is_in_capitals(std::string_view name) {
    return std::ranges::none_of(name, [](char sign) { return sign >= 'a' && sign <= 'z'; });
}

int change_of_depth(std::string_view token) {
    return static_cast<int>(token == "(" || token == "[") - static_cast<int>(token == ")" || token == "]");
}

// The place of the function's name in what stands before a '{', or 0. A macro with arguments may come before it.
size_t place_of_name(const Tokens& head) {
    size_t place = 0;
    int depth = 0;
    for (size_t i = 0; i + 2 < head.size() && (place == 0 || is_in_capitals(head[place])); ++i) {
        depth += change_of_depth(head[i]);
        if (depth == 0 && head[i] != ":" && is_identifier(head[i + 1]) && head[i + 2] == "(") {
            place = i + 1;
        }
    }
    return place;
}

// Empty if a macro gives the name.
std::string name_in_include(const Tokens& line) {
    if (line.size() >= 3 && line[2].size() > 2 && line[2].starts_with('"')) {
        return std::string{line[2].substr(1, line[2].size() - 2)};
    }
    if (line.size() >= 5 && line[2] == "<" && line.back() == ">") {
        return {line[3].data(), line.back().data()};
    }
    return {};
}

} // namespace

void Semantics::add(std::string_view semantic) {
    std::string name = lower_case(semantic);
    name.erase(name.find_last_not_of("0123456789") + 1);
    add({.any = true,
         .sv_position = name == "sv_position",
         .sv_pixel_output = name == "sv_target" || name.starts_with("sv_depth"),
         .sv_thread = name == "sv_dispatchthreadid" || name.starts_with("sv_group"),
         .sv_tess_factor = name == "sv_tessfactor",
         .position = name == "position",
         .colour = name == "color"});
}

void Semantics::add(const Semantics& other) {
    for (bool Semantics::*kind :
         {&Semantics::any, &Semantics::sv_position, &Semantics::sv_pixel_output, &Semantics::sv_thread,
          &Semantics::sv_tess_factor, &Semantics::position, &Semantics::colour}) {
        this->*kind = this->*kind || other.*kind;
    }
}

HlslOutline::HlslOutline(std::string_view text, Includes includes, const preheat_answerer* host)
    : is_header(!include_guard(text).empty()), m_includes(includes), m_host(host) {
    read(text, "", 0);
}

void HlslOutline::read(std::string_view text, const std::string& path, int include_depth) {
    Tokens head;
    int depth = 0;
    std::vector<int> depths_at_if; // Each branch of a conditional may open a brace that is closed only once.
    Semantics* members = nullptr;  // Of the struct that is open.
    std::string_view previous;
    Lexer lexer{text};
    for (Tokens line; lexer.next_line(line);) {
        read_profiles(line);
        if (line[0] == "#") {
            if (opens_conditional(line)) {
                depths_at_if.push_back(depth);
            } else if (!depths_at_if.empty() && (is_directive(line, "else") || is_directive(line, "elif"))) {
                depth = depths_at_if.back();
            } else if (!depths_at_if.empty() && is_directive(line, "endif")) {
                depths_at_if.pop_back();
            }
            read_directive(line, path, include_depth);
            continue;
        }
        ends_with_include = false;
        for (const std::string_view token : line) {
            if (token == "{" && depth++ == 0) {
                members = read_head(head, include_depth != 0);
                head.clear();
            } else if (token == "}" || token == ";") {
                depth -= static_cast<int>(token == "}" && depth != 0);
                head.clear();
            } else if (depth == 0) {
                head.push_back(token);
            } else if (token == "(") {
                called.insert(previous);
            } else if (members != nullptr && depth == 1 && previous == ":" && is_identifier(token)) {
                members->add(token);
            } else if (const auto inner = members != nullptr ? m_structs.find(token) : m_structs.end();
                       inner != m_structs.end()) {
                members->add(inner->second);
            }
            previous = token;
        }
    }
}

void HlslOutline::read_directive(const Tokens& line, const std::string& path, int include_depth) {
    if (is_directive(line, "define")) {
        for (size_t i = 3; i + 1 < line.size(); ++i) {
            if (line[i + 1] == "(") {
                called.insert(line[i]);
            }
        }
    } else if (is_directive(line, "pragma") && line.size() >= 3 && line[2] == "once") {
        is_header = is_header || include_depth == 0;
    } else if (is_directive(line, "include")) {
        const std::string name = name_in_include(line);
        const std::string lower = lower_case(name);
        includes_reshade = includes_reshade || lower.ends_with("reshade.fxh");
        m_has_hlsl_syntax = m_has_hlsl_syntax || lower.ends_with(".hlsli") || lower.ends_with(".hlsl");
        if (m_includes == Includes::read && !name.empty()) {
            read_include(name, path, include_depth + 1);
        }
        ends_with_include = true;
    }
}

// It looks beside the includer and then beside the program, as a translation does.
void HlslOutline::read_include(const std::string& name, const std::string& includer, int include_depth) {
    for (const std::string& path : {include_path(includer, name), include_path("", name)}) {
        if (const auto asked = m_asked.find(path); asked != m_asked.end()) {
            if (asked->second) {
                return;
            }
            continue;
        }
        if (m_host == nullptr || m_asked.size() == max_asked_paths || include_depth > max_include_depth ||
            m_included_bytes > max_source_bytes) {
            break;
        }
        Questions::Answer answer = Questions{*m_host}.ask({.topic = PREHEAT_TOPIC_INCLUDE, .name = path.c_str()});
        m_included_bytes += answer.bytes.size();
        std::string_view text = m_texts.emplace_back(std::move(answer.bytes));
        const bool is_given = answer.reply == PREHEAT_REPLY_GIVEN && decode_source(text, m_texts.emplace_back()).ok();
        m_asked[path] = is_given;
        if (is_given) {
            return read(text, path, include_depth);
        }
    }
    if (unread_include.empty()) {
        unread_include = name;
    }
}

// An effect says "compile vs_4_0 Name(...)" or "CompileShader(vs_4_0, Name(...))".
void HlslOutline::read_profiles(const Tokens& line) {
    for (size_t i = 0; i != line.size(); ++i) {
        if (line[i] == "compile" && i + 2 < line.size()) {
            profiles[line[i + 2]] = line[i + 1];
        } else if (line[i] == "CompileShader" && i + 4 < line.size()) {
            profiles[line[i + 4]] = line[i + 2];
        }
    }
}

// `head` is what stands before a '{' at the top level. Returns where a struct's semantics go, or null for all else.
Semantics* HlslOutline::read_head(const Tokens& head, bool is_included) {
    const size_t name_at = place_of_name(head);
    if (const auto keyword = std::ranges::find(head, "struct"); name_at == 0 && head.end() - keyword >= 2) {
        Semantics& members = m_structs[keyword[1]];
        if (const auto base = m_structs.find(head.back()); base != m_structs.end()) {
            members.add(base->second);
        }
        return &members;
    }
    if (name_at == 0) {
        has_technique = has_technique || (!head.empty() && lower_case(head[0]).starts_with("technique"));
        return nullptr;
    }
    HlslFunction function{.name = head[name_at], .is_included = is_included};
    for (size_t i = 0; i != name_at; ++i) {
        if (head[i] == "[") {
            function.attributes.insert(lower_case(head[i + 1]));
            if (head[i + 1] == "shader" && i + 3 < name_at && head[i + 3].size() >= 2) {
                function.declared_stage = head[i + 3].substr(1, head[i + 3].size() - 2);
            }
        }
    }
    // Attributes and what stands in other brackets say nothing of a value's type or semantic.
    Tokens value;
    size_t at = name_at + 2;
    for (int depth = 0; at != head.size() && depth >= 0; ++at) {
        const int change =
            change_of_depth(head[at]) + static_cast<int>(head[at] == "<") - static_cast<int>(head[at] == ">");
        depth += change;
        if (depth < 0 || (depth == 0 && head[at] == ",")) {
            read_value(function, std::exchange(value, {}), false);
        } else if (depth == 0 && change == 0) {
            value.push_back(head[at]);
        }
    }
    value = {head[name_at - 1] == ">" ? "vector" : head[name_at - 1], head[name_at]};
    if (at + 1 < head.size() && head[at] == ":") {
        function.has_return_semantic = true;
        value.insert(value.end(), {head[at], head[at + 1]});
    }
    read_value(function, value, true);

    const bool has_stage_attribute = std::ranges::any_of(function.attributes, [](const std::string& attribute) {
        return is_among(attribute, {"domain", "maxvertexcount", "numthreads", "shader"});
    });
    const bool is_like_hlsl = has_stage_attribute || function.inputs.any || function.outputs.any;
    const bool is_void_of_void = head[name_at - 1] == "void" && at <= name_at + 4;
    m_has_hlsl_syntax = m_has_hlsl_syntax || is_like_hlsl;
    m_has_glsl_main = m_has_glsl_main || (function.name == "main" && is_void_of_void && !is_like_hlsl);
    functions.push_back(std::move(function));
    return nullptr;
}

// `tokens` are modifiers, a type, a name, and perhaps a semantic or a default value.
void HlslOutline::read_value(HlslFunction& function, const Tokens& tokens, bool is_result) const {
    const auto after_name =
        std::ranges::find_if(tokens, [](std::string_view token) { return token == ":" || token == "="; });
    const auto has = [&](std::string_view modifier) {
        return std::find(tokens.begin(), after_name, modifier) != after_name;
    };
    if (after_name - tokens.begin() < 2 || has("uniform") || has("void")) {
        return;
    }
    const std::string_view type = after_name[-2];
    Semantics semantics;
    if (const auto known = m_structs.find(type); known != m_structs.end()) {
        semantics = known->second;
    }
    if (tokens.end() - after_name >= 2 && *after_name == ":") {
        semantics.add(after_name[1]);
    }
    if (!semantics.any) {
        const bool is_known = is_number_type(type) || m_structs.contains(type);
        function.has_plain_value = function.has_plain_value || is_known;
        function.has_unknown_type = function.has_unknown_type || !is_known;
    }
    if (is_result || has("out") || has("inout")) {
        function.outputs.add(semantics);
    }
    if (!is_result && !has("out")) {
        function.inputs.add(semantics);
    }
}

} // namespace preheat::translator
