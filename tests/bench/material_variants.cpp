#include "material_variants.hpp"

#include "material_source.hpp"
#include "shader_files.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <random>

namespace preheat::bench {
namespace {

struct Feature {
    std::string_view macro;
    std::string_view before; // The line of the material that it goes in front of.
    std::string_view with;
    std::string_view without;
};

constexpr std::array<Feature, 8> all_features{{
    {"PARALLAX", "    float pattern =",
     "    vec3 sight = to_eye();\n"
     "    p -= 0.031 * sight * noise(p * 6.1) / max(dot(sight, normalize(world_normal)), 0.23);\n"},
    {"TWO_SIDED", "    vec3 glow =", "    if (!gl_FrontFacing) {\n        surface.normal = -surface.normal;\n    }\n"},
    {"ALPHA_TEST",
     "    float height =", "    if (cover * (0.55 + 0.45 * pattern) < 0.17) {\n        discard;\n    }\n"},
    {"TINTED", "    float sun =", "    surface.colour = mix(surface.colour, surface.colour * object.tint, 0.81);\n",
     "    surface.colour = min(surface.colour, vec3(0.96));\n"},
    {"WET", "    surface.normal = bumped",
     "    float wet = smoothstep(0.35, 0.75, surface.normal.y + 0.4 * height);\n"
     "    surface.colour *= 1.0 - 0.42 * wet;\n"
     "    surface.roughness = mix(surface.roughness, 0.07, wet);\n"},
    {"CLOUD_SHADOWS", "    vec3 lamps =",
     "    sun *= smoothstep(-0.3, 0.45, noise(world_position * 0.11 + vec3(0.07 * frame.seconds, 0.0, 0.0)));\n"},
    {"TORCH", "    glow += 4.0 * lamps",
     "    lamps += lamp(surface, frame.eye - object.to_world[3].xyz, vec3(0.93, 0.87, 0.71), 0.0);\n"},
    {"RIM_LIGHT", "    pixel =",
     "    float rim = pow(grazing(surface.normal), 3.5);\n"
     "    glow += rim * sky_colour(surface.normal) * (0.27 + 0.73 * sun);\n",
     "    glow += 0.013 * surface.colour;\n"},
}};

struct Share {
    uint32_t percent;
    uint32_t variants;
};
constexpr std::array<Share, 7> shares{{{54, 1}, {16, 2}, {10, 4}, {8, 8}, {6, 16}, {4, 36}, {2, 64}}};

} // namespace

bool Variant::defines(std::string_view macro) const {
    const auto index = std::ranges::find(all_features, macro, &Feature::macro) - all_features.begin();
    return (features >> index & 1) != 0;
}

std::string Variant::definitions() const {
    std::string lines;
    for (const Feature& feature : all_features) {
        if (defines(feature.macro)) {
            lines.append("#define ").append(feature.macro).append(" 1\n");
        }
    }
    return lines;
}

std::vector<Variant> variants_of(uint32_t program) {
    uint32_t rank = program * 37 % 100;
    const Share* share = shares.data();
    for (; rank >= share->percent; ++share) {
        rank -= share->percent;
    }
    std::array<uint8_t, 1 << all_features.size()> sets{};
    std::iota(sets.begin(), sets.end(), 0);
    std::mt19937 bits{program};
    std::vector<Variant> variants;
    for (uint32_t index = 0; index != share->variants; ++index) {
        std::swap(sets[index], sets[index + bits() % (sets.size() - index)]);
        variants.push_back({program, sets[index]});
    }
    return variants;
}

std::string source_of(uint32_t program) {
    std::string source = demo::generate_material(program, 1, true).fragment.glsl;
    for (const Feature& feature : all_features) {
        std::string text = "#ifdef ";
        text.append(feature.macro).append("\n").append(feature.with).append("#else\n").append(feature.without);
        source.insert(source.find(feature.before), text.append("#endif\n"));
    }
    return source;
}

const std::string* included_file(std::string_view path) {
    static const demo::Files shaders = demo::shader_files();
    static const std::map<std::string_view, std::string> files{shaders.begin(), shaders.end()};
    const auto found = files.find(path.substr(path.rfind('/') + 1));
    return found != files.end() ? &found->second : nullptr;
}

} // namespace preheat::bench
