#pragma once
#include "source.hpp"

#include <preheat/question.h>

#include <deque>
#include <map>
#include <set>

namespace preheat::translator {

// The kinds of semantic that a value has, or that the members of its struct have.
struct Semantics {
    bool any = false;
    bool sv_position = false;
    bool sv_pixel_output = false; // SV_Target or SV_Depth.
    bool sv_thread = false;
    bool sv_tess_factor = false;
    bool position = false; // Direct3D 9 has this and the next for outputs, where later versions have those above.
    bool colour = false;

    void add(std::string_view semantic);
    void add(const Semantics& other);
};

struct HlslFunction {
    std::string_view name;
    std::set<std::string> attributes; // In lower case.
    std::string_view declared_stage;  // What [shader("...")] says.
    Semantics inputs;
    Semantics outputs;
    bool has_return_semantic = false;
    bool has_plain_value = false;  // A parameter or the result has no semantic, so no pipeline could supply or take it.
    bool has_unknown_type = false; // One of them may be a struct from a file that was not read.
    bool is_included = false;
};

// The top-level declarations of HLSL, read without the preprocessor: so those of every branch of a conditional.
class HlslOutline {
public:
    enum class Includes { ignore, read };

    // `text` outlives this object. `host` gives the includes, and may be null.
    explicit HlslOutline(std::string_view text, Includes includes = Includes::ignore,
                         const preheat_answerer* host = nullptr);
    HlslOutline(const HlslOutline&) = delete;
    HlslOutline& operator=(const HlslOutline&) = delete;

    // Whether it has what GLSL cannot have, and no "void main()" as GLSL would have it.
    [[nodiscard]] bool is_surely_hlsl() const { return m_has_hlsl_syntax && !m_has_glsl_main; }

    std::vector<HlslFunction> functions;
    std::set<std::string_view> called;
    std::map<std::string_view, std::string_view> profiles; // By the function that an effect compiles with it.
    std::string unread_include;                            // The first that was to be read and was not.
    bool is_header = false;                                // It has an include guard or "#pragma once".
    bool ends_with_include = false;
    bool has_technique = false;
    bool includes_reshade = false;

private:
    void read(std::string_view text, const std::string& path, int include_depth);
    void read_directive(const Tokens& line, const std::string& path, int include_depth);
    void read_include(const std::string& name, const std::string& includer, int include_depth);
    void read_profiles(const Tokens& line);
    Semantics* read_head(const Tokens& head, bool is_included);
    void read_value(HlslFunction& function, const Tokens& tokens, bool is_result) const;

    Includes m_includes;
    const preheat_answerer* m_host;
    std::map<std::string, bool> m_asked; // Whether the host gave each path.
    std::deque<std::string> m_texts;
    size_t m_included_bytes = 0;
    std::map<std::string_view, Semantics> m_structs;
    bool m_has_hlsl_syntax = false;
    bool m_has_glsl_main = false;
};

} // namespace preheat::translator
