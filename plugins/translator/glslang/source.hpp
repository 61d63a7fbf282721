// Just enough reading of GLSL and HLSL to know what a file is and what it depends on.
#pragma once
#include <preheat/plugin.hpp>

#include <vector>

namespace preheat::translator {

inline constexpr size_t max_source_bytes = 16 << 20;
inline constexpr const char* source_too_large = "the source has more than the limit of 16 MiB";

// Also true for UTF-32, and without a byte order mark.
bool is_utf16(std::string_view bytes);
// Narrows `text` from a file's bytes to what glslang reads: without a byte order mark and the zeros that close a C
// string. UTF-16 is converted into `converted`, at which `text` then points. Fails for what is not text.
Status decode_source(std::string_view& text, std::string& converted);

bool is_identifier(std::string_view text);
bool is_among(std::string_view word, std::initializer_list<std::string_view> words);

using Tokens = std::vector<std::string_view>;

// Gives words, quoted strings and single signs, without comments.
class Lexer {
public:
    explicit Lexer(std::string_view text) : m_rest(text) {}

    // The next line that has any, with continued lines joined. False at the end of the text.
    bool next_line(Tokens& tokens);

private:
    void skip_line_comment();
    [[nodiscard]] size_t token_size() const;

    std::string_view m_rest;
};

// X, if all of `text` is inside "#ifndef X", "#define X" and "#endif". With nothing else inside, that gives X a
// default and is no guard.
std::string_view include_guard(std::string_view text);

// The path of an include from the program's folder, as a question names it. `includer` is such a path, or empty.
std::string include_path(std::string_view includer, std::string name);

// The name of an interface block that an earlier function has too, outside conditionals; else empty.
std::string_view block_named_like_a_function(std::string_view text);

inline bool is_directive(const Tokens& line, std::string_view name) {
    return line.size() >= 2 && line[0] == "#" && line[1] == name;
}

inline bool opens_conditional(const Tokens& line) {
    return is_directive(line, "if") || is_directive(line, "ifdef") || is_directive(line, "ifndef");
}

// 1 where a conditional begins, and -1 where one ends.
inline int change_of_nesting(const Tokens& line) {
    return static_cast<int>(opens_conditional(line)) - static_cast<int>(is_directive(line, "endif"));
}

} // namespace preheat::translator
