#pragma once
#include "tests/host/layer/layered.hpp"

#include <sstream>

namespace preheat::test {

// Runs the drawing game.
struct Drawing : Layered {
    Drawing() {
        program = build_folder() / "tests/bin/drawing_game";
        create_directories(folder / "gates");
    }

    // "v1" is a vertex shader, and "c1" a compute shader. "f20" is a fragment shader that is 20 red, and may go on with
    // "_fail" or "_flaky" for that fault, or with "_stores" or "_loads". The test layer knows each by that name. They
    // are made once a run.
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
            source +=
                "void main() { gl_Position = vec4(gl_VertexIndex % 2 * 4 - 1, gl_VertexIndex / 2 * 4 - 1, 0.5, 1); }";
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
             write_file(shaders / (name.starts_with('v')   ? "a.vert"
                                   : name.starts_with('c') ? "a.comp"
                                                           : "a.frag"),
                        source)
                 .string()});
        return file.string();
    }

    // With shaders by their names: "device v1,f20 look end".
    [[nodiscard]] static Command script_of(const std::string& text) {
        Command script;
        std::istringstream words{text};
        for (std::string word; words >> word;) {
            const size_t comma = word.find(',');
            const bool is_shader = (word[0] == 'v' || word[0] == 'c' || word[0] == 'f') && std::isdigit(word[1]) != 0;
            script.push_back(!is_shader ? word
                             : comma == std::string::npos
                                 ? shader_file(word)
                                 : shader_file(word.substr(0, comma)) + ',' + shader_file(word.substr(comma + 1)));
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
