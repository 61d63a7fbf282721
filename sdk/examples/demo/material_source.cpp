#include "material_source.hpp"

#include "looks.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <sstream>

namespace demo {
namespace {

// The weight of a heavy material, chosen so that a GPU's driver takes about 100 ms over it.
constexpr int heavy_octaves = 2;
constexpr int heavy_shadow_taps = 8;
constexpr int heavy_lamps = 4;

// In the pieces of GLSL below, $(LOW HIGH) becomes a random number and $(colour) a random colour.
constexpr std::array patterns{
    "sin($(9 16) * p.y + 2.0 * sin($(3 7) * p.x + phase))",
    "sin($(6 10) * p.x + phase) * sin($(6 10) * p.y) + sin($(6 10) * p.z) * 0.5",
    "sin($(14 22) * length(p - vec3($(-1 1), 0.6, $(-1 1))) + phase)",
    "sin(dot(p, vec3($(4 9), $(6 12), $(-5 5))) + phase)",
    "4.0 * abs(fract($(1.5 3) * p.y + abs(fract($(1.5 3) * p.x + phase) - 0.5)) - 0.5) - 1.0",
};

// One for each of material_looks.
constexpr std::array<const char*, material_looks.size()> surfaces{
    R"(    vec4 grain = stone(uv + $(0 1));
    surface.colour = mix(mix(vec3(0.85), $(colour), $(0 0.6)), 0.3 * $(colour), grain.g);
    surface.colour *= 0.7 + 0.5 * grain.r + 0.05 * pattern;
    surface.roughness = $(0.2 0.4);
)",
    R"(    surface.colour = mix(vec3(0.95, $(0.45 0.75), $(0.15 0.3)), $(colour), 0.7 * smoothstep(0.7, 0.8, pattern));
    surface.roughness = $(0.12 0.3) + 0.08 * pattern;
    surface.metal = 1.0;
)",
    R"(    surface.colour = mix(pigment($(0 8)), vec3(0.85, 0.8, 0.7), smoothstep(0.25, 0.4, pattern));
    surface.colour *= 0.9 + 0.1 * cos(25.1327 * uv.y);
    surface.roughness = $(0.05 0.2);
)",
    R"(    surface.colour = $(colour);
    surface.roughness = 0.03;
    surface.metal = 0.6;
    cover = 0.65 + 0.4 * grazing(surface.normal) + 0.08 * pattern;
)",
    R"(    vec4 grain = stone(uv * 2.0);
    surface.metal = 1.0 - smoothstep(0.15, 0.25, abs(pattern));
    surface.colour = mix(pigment($(0 8) + step(0.0, pattern)) * (0.4 + grain.r), vec3(1.0, 0.7, 0.25), surface.metal);
    surface.roughness = $(0.15 0.35);
)",
    R"(    surface.colour = vec3(0.02);
    surface.roughness = 0.1;
    glow = pigment($(0 8)) * (0.5 + 4.0 * grazing(surface.normal) + 2.5 * smoothstep(0.5, 1.0, pattern));
    cover = 0.8;
)",
};

// Fills in the random values. It uses the generator's raw bits, which the standard fixes, and no distribution.
class Dice {
public:
    Dice(uint32_t index, uint32_t seed) : m_bits(uint64_t{seed} << 32 | index) {}

    double between(double low, double high) {
        return low + (high - low) * std::ldexp(static_cast<double>(m_bits() >> 32), -32);
    }

    std::string fill(std::string text) {
        for (size_t start = text.find("$("); start != std::string::npos; start = text.find("$(", start)) {
            const size_t end = text.find(')', start);
            text.replace(start, end + 1 - start, value(text.substr(start + 2, end - start - 2)));
        }
        return text;
    }

private:
    std::string value(const std::string& range) {
        if (range == "colour") {
            const double hue = between(0, 3);
            const auto channel = [&](double shift) {
                return std::to_string(std::clamp(1.1 * std::abs(std::fmod(hue + shift, 3) - 1.5) - 0.6, 0.03, 0.9));
            };
            return "vec3(" + channel(0) + ", " + channel(1) + ", " + channel(2) + ")";
        }
        double low = 0;
        double high = 0;
        std::istringstream{range} >> low >> high;
        return std::to_string(between(low, high));
    }

    std::mt19937_64 m_bits;
};

std::string include(const std::string& name) {
    return "#include \"../include/" + name + ".glsl\"\n";
}

std::string opening(const std::string& includes, uint32_t index) {
    return "#version 450\n#extension GL_GOOGLE_include_directive : require\n" + includes +
           "\nconst float phase = " + std::to_string(index) + ".5;\n";
}

std::string octave(int layer, const std::string& point) {
    const double frequency = 2.0 + 2.5 * layer;
    return std::to_string(1 / frequency) + " * noise(" + point + " * " + std::to_string(frequency) +
           " + vec3($(0 50), $(0 50), $(0 50)))";
}

// The surface only swells outwards, so it stays outside the plain shape that casts its shadow.
std::string vertex_source(const Look& look, uint32_t index, bool heavy) {
    const bool has_coordinates = look.vertices == Vertices::with_coordinates;
    std::string text = opening(include("placed") + (heavy ? include("noise") : ""), index);
    if (has_coordinates) {
        text += "layout(location = 2) in vec2 coordinates;\n";
    }
    text += "\nfloat swell(vec3 p) {\n    float height = sin($(4 12) * p.y + $(1 4) * frame.seconds + phase);\n";
    text += "    return $(0.004 0.014) * (2.0 + height);\n}\n\nvoid main() {\n"
            "    float height = swell(position);\n    vec3 facing = normal;\n";
    if (heavy) {
        text += R"(    vec3 along = normalize(cross(normal, vec3(0.36, 0.8, 0.48)) + 1e-5);
    vec3 across = cross(normal, along);
    facing -= 50.0 * (swell(position + 0.02 * along) - height) * along;
    facing -= 50.0 * (swell(position + 0.02 * across) - height) * across;
)";
        text += "    height *= 1.0 + " + octave(0, "position") + ";\n";
    }
    return text + "    place(position + height * normal, facing, " + (has_coordinates ? "coordinates" : "position.xy") +
           ");\n}\n";
}

std::string heavy_lighting(const Look& look) {
    std::string text = "    float height = 0.0;\n    float sun = 0.0;\n";
    for (int layer = 0; layer < heavy_octaves; ++layer) {
        text += "    height += " + octave(layer, "p") + ";\n";
    }
    for (int tap = 0; tap < heavy_shadow_taps; ++tap) {
        text += "    sun += sun_reaches(vec2($(-1.5 1.5), $(-1.5 1.5))) / " + std::to_string(heavy_shadow_taps) + ";\n";
    }
    text += "    surface.colour *= 1.0 + 0.3 * height;\n"
            "    surface.normal = bumped(surface.normal, $(0.01 0.04) * height);\n";
    if ((look.resources & baked_texture) != 0) {
        text += "    surface.normal = mapped(surface.normal, $(0.2 0.6) * (grain.zw - 0.5));\n";
    }
    text += "    vec3 lamps = vec3(0.0);\n";
    for (int lamp = 0; lamp < heavy_lamps; ++lamp) {
        text += "    lamps += lamp(surface, vec3($(-2 2), $(0.5 2), $(-2 2)), $(colour), $(-2 2));\n";
    }
    return text + "    glow += 4.0 * lamps / " + std::to_string(heavy_lamps) + ";\n";
}

std::string fragment_source(const Look& look, uint32_t index, bool heavy, const std::string& pattern) {
    std::string includes = include("lit");
    includes += (look.resources & baked_texture) != 0 ? include("baked") : "";
    includes += (look.resources & palette) != 0 ? include("palette") : "";
    includes += heavy ? include("heavy") : "";
    return opening(includes, index) + "\nvoid main() {\n    vec3 p = local_position;\n    float pattern = " + pattern +
           ";\n    Surface surface = Surface(vec3(1.0), normalize(world_normal), 0.5, 0.0);\n"
           "    vec3 glow = vec3(0.0);\n    float cover = 1.0;\n" +
           surfaces[index % surfaces.size()] +
           (heavy ? heavy_lighting(look) : "    float sun = sun_reaches(vec2(0.0));\n") +
           "    pixel = vec4(fogged(daylight(surface, sun) + glow, world_position), min(cover, 1.0));\n}\n";
}

} // namespace

MaterialShaders generate_material(uint32_t index, uint32_t seed, bool heavy) {
    Dice dice{index, seed};
    const Look& look = look_of_material(index);
    const char* pattern = patterns[static_cast<size_t>(dice.between(0, patterns.size()))];
    return {{material_path(index) + ".vert", dice.fill(vertex_source(look, index, heavy))},
            {material_path(index) + ".frag", dice.fill(fragment_source(look, index, heavy, pattern))}};
}

} // namespace demo
