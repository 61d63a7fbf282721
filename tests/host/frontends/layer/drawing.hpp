#pragma once
#include "tests/host/frontends/layer/layered.hpp"

#include <sstream>

namespace preheat::test {

// Runs the drawing game.
struct Drawing : Layered {
    Drawing() {
        program = build_folder() / "tests/bin/drawing_game";
        create_directories(folder / "gates");
    }

    static inline const std::map<char, std::string> source_files{
        {'v', "a.vert"}, {'f', "a.frag"}, {'c', "a.comp"}, {'t', "a.tesc"}, {'e', "a.tese"}};

    // "v1" is a vertex shader, and "v1_output" has an output. "c1" is a compute shader, and "t1" and "e1" tessellate.
    // "f20" is a fragment shader that is 20 red, and may go on with "_fail" or "_flaky" for that fault, with "_stores"
    // or "_loads", or with "_texture" or
    // "_textures" to read one or two. The test layer knows each by that name. They are made once a run.
    static std::string shader_file(const std::string& name) {
        static const TempFolder shaders;
        const std::filesystem::path file = shaders / (name + ".spv");
        if (exists(file)) {
            return file.string();
        }
        const std::string manner = name.substr(name.find('_') + 1);
        std::string source = "#version 450\nint test_layer_gate_" + name + ", test_layer_" + manner + ";\n";
        if (name.starts_with('c')) {
            source += "void main() {}";
        } else if (name.starts_with('v')) {
            source += manner == "output" ? "layout(location = 0) out float unread; void main() { unread = 1;"
                                         : "void main() {";
            source += " gl_Position = vec4(gl_VertexIndex % 2 * 4 - 1, gl_VertexIndex / 2 * 4 - 1, 0.5, 1); }";
        } else if (name.starts_with('t')) {
            source += R"(layout(vertices = 3) out; void main() {
                gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
                gl_TessLevelOuter = float[](1, 1, 1, 1); gl_TessLevelInner = float[](1, 1); })";
        } else if (name.starts_with('e')) {
            source += R"(layout(triangles) in; void main() {
                gl_Position = mat3x4(gl_in[0].gl_Position, gl_in[1].gl_Position, gl_in[2].gl_Position) * gl_TessCoord; })";
        } else if (manner.starts_with("texture")) {
            source += "layout(location = 0) out vec4 pixel; layout(binding = 0) buffer B { float n; };"
                      "layout(binding = 1) uniform sampler2D a;";
            source += manner == "textures" ? "layout(binding = 2) uniform sampler2D b;\n" : "\n#define b a\n";
            source += "void main() { pixel = texture(a, gl_FragCoord.xy) + texture(b, gl_FragCoord.yx); }";
        } else {
            source += "layout(location = 0) out vec4 pixel; layout(binding = 0) ";
            source += manner == "loads" ? "readonly " : "";
            source += "buffer B { float n; }; void main() { pixel = vec4(" + std::to_string(std::stoi(name.substr(1))) +
                      " / 255.0, 0, 0, 0.5);";
            // The game binds no buffer, so neither may happen.
            source += manner == "stores"  ? "if (gl_FragCoord.x < 0) n = 1; }"
                      : manner == "loads" ? "if (gl_FragCoord.x < 0) pixel.y = n; }"
                                          : "}";
        }
        run({"glslangValidator", "-V", "-o", file.string(),
             write_file(shaders / source_files.at(name[0]), source).string()});
        return file.string();
    }

    static std::string shader_files(const std::string& names) {
        const size_t comma = names.find(',');
        return shader_file(names.substr(0, comma)) +
               (comma == std::string::npos ? "" : ',' + shader_files(names.substr(comma + 1)));
    }

    // With shaders by their names: "device v1,f20 look end".
    [[nodiscard]] static Command script_of(const std::string& text) {
        Command script;
        std::istringstream words{text};
        for (std::string word; words >> word;) {
            const bool is_shader = source_files.contains(word[0]) && std::isdigit(word[1]) != 0;
            script.push_back(is_shader ? shader_files(word) : word);
        }
        return script;
    }

    std::string draw(const std::string& script) const { return play(script_of(script)); }
    std::string draw_anew(const std::string& script) const {
        remove_all(cache);
        return draw(script);
    }
};

} // namespace preheat::test
