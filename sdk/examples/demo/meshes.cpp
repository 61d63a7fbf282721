#include "meshes.hpp"

#include <glm/geometric.hpp>

#include <algorithm>
#include <array>
#include <numbers>

namespace demo {
namespace {

using glm::vec2;
using glm::vec3;
using std::cos;
using std::sin;

constexpr float pi = std::numbers::pi_v<float>;

// Each surface maps the unit square to points. `u` goes round and `v` goes up or along.
vec3 turned(float u, float radius, float height) {
    return {radius * cos(2 * pi * u), height, -radius * sin(2 * pi * u)};
}

vec3 orb(float u, float v) {
    return turned(u, 0.5F * sin(pi * v), -0.5F * cos(pi * v));
}

vec3 tube(vec3 (*curve)(float), float radius, float u, float v) {
    const vec3 centre = curve(2 * pi * v);
    const vec3 along = normalize(curve(2 * pi * v + 0.05F) - curve(2 * pi * v - 0.05F));
    const vec3 side = normalize(cross(along, vec3{0, 0, 1}));
    return centre + radius * (cos(2 * pi * u) * side + sin(2 * pi * u) * cross(along, side));
}

vec3 ring(float u, float v) {
    return tube([](float t) { return 0.37F * vec3{cos(t), sin(t), 0}; }, 0.15F, u, v);
}

vec3 knot(float u, float v) {
    const auto trefoil = [](float t) {
        return (0.3F + 0.13F * cos(3 * t)) * vec3{sin(2 * t), cos(2 * t), 0} + vec3{0, 0, 0.15F * sin(3 * t)};
    };
    return tube(trefoil, 0.1F, u, v);
}

vec3 vase(float u, float v) {
    const float closed = std::min(1.0F, 16 * std::min(v, 1 - v));
    const float height = std::clamp((v - 0.0625F) / 0.875F, 0.0F, 1.0F);
    return turned(u, closed * (0.25F + 0.12F * sin(7 * height - 0.7F) - 0.03F * height), 1.1F * height - 0.52F);
}

vec3 spiral(float u, float v) {
    const float radius = 0.3F * sin(pi * v) * (1.3F - 0.7F * v) * (1 + 0.25F * cos(6 * pi * u));
    return turned(u + 0.6F * v, radius, 1.35F * v - 0.55F);
}

vec3 urchin(float u, float v) {
    return orb(u, v) * vec3{1, 0.85F, 1} * (1 + 0.12F * cos(12 * pi * u) * sin(pi * v));
}

vec3 die(float u, float v) {
    const vec3 point = orb(u, v);
    const vec3 cubed = point * point * point;
    const vec3 cube = 0.33F * point / std::pow(dot(cubed, cubed), 1.0F / 6);
    return {0.707F * (cube.x - cube.y), 0.707F * (cube.x + cube.y), cube.z};
}

// Radius and height, from the foot to the capital.
constexpr std::array<vec2, 10> column_outline{{{1.4F, 0},
                                               {1.4F, 0.03F},
                                               {1.15F, 0.045F},
                                               {1, 0.065F},
                                               {1, 0.1F},
                                               {0.95F, 0.5F},
                                               {0.82F, 0.9F},
                                               {0.84F, 0.94F},
                                               {1.25F, 0.98F},
                                               {1.3F, 1}}};

vec3 column(float u, float v) {
    const float step = v * (column_outline.size() - 1);
    const size_t lower = std::min(static_cast<size_t>(step), column_outline.size() - 2);
    const vec2 from = column_outline[lower];
    const vec2 point = from + (column_outline[lower + 1] - from) * (step - static_cast<float>(lower));
    return turned(u, point.x, point.y);
}

vec3 cypress(float u, float v) {
    const float lumps = 1 + 0.09F * sin(6 * pi * u + 23 * v) + 0.06F * sin(41 * v - 4 * pi * u);
    return turned(u, lumps * 2.1F * std::sqrt(v + 0.01F) * (1 - v) * (1 + 0.6F * v), v);
}

void add_square(Meshes& meshes, uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
    meshes.indices.insert(meshes.indices.end(), {a, b, c, a, c, d});
    meshes.by_shape.back().index_count += 6;
}

void add_surface(Meshes& meshes, vec3 (*surface)(float, float), uint32_t columns, uint32_t rows) {
    meshes.by_shape.push_back({static_cast<uint32_t>(meshes.indices.size()), 0});
    for (uint32_t row = 0; row <= rows; ++row) {
        for (uint32_t step = 0; step <= columns; ++step) {
            const float u = static_cast<float>(step) / static_cast<float>(columns);
            const float v = static_cast<float>(row) / static_cast<float>(rows);
            // A pole has no slope of its own, so the normal is taken just beside it.
            constexpr float nudge = 0.002F;
            const float inner = std::clamp(v, 2 * nudge, 1 - 2 * nudge);
            const vec3 normal = cross(surface(u + nudge, inner) - surface(u - nudge, inner),
                                      surface(u, inner + nudge) - surface(u, inner - nudge));
            const auto index = static_cast<uint32_t>(meshes.vertices.size());
            meshes.vertices.push_back({surface(u, v), normalize(normal), {u, v}});
            if (row > 0 && step > 0) {
                add_square(meshes, index - columns - 2, index - columns - 1, index, index - 1);
            }
        }
    }
}

void add_box(Meshes& meshes) {
    meshes.by_shape.push_back({static_cast<uint32_t>(meshes.indices.size()), 0});
    for (const vec3 normal : {vec3{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}}) {
        const vec3 right{normal.y, normal.z, normal.x};
        const vec3 up = cross(normal, right);
        const auto first = static_cast<uint32_t>(meshes.vertices.size());
        for (const vec2 corner : {vec2{-1, -1}, {1, -1}, {1, 1}, {-1, 1}}) {
            const vec3 point = 0.5F * (normal + corner.x * right + corner.y * up + vec3{0, 1, 0});
            meshes.vertices.push_back({point, normal, corner});
        }
        add_square(meshes, first, first + 1, first + 2, first + 3);
    }
}

} // namespace

Meshes make_meshes(uint32_t detail) {
    Meshes meshes;
    add_surface(meshes, orb, 12 * detail, 8 * detail);
    add_surface(meshes, ring, 6 * detail, 14 * detail);
    add_surface(meshes, knot, 5 * detail, 32 * detail);
    add_surface(meshes, vase, 9 * detail, 16 * detail);
    add_surface(meshes, spiral, 12 * detail, 10 * detail);
    add_surface(meshes, urchin, 24 * detail, 7 * detail);
    add_surface(meshes, die, 16 * detail, 8 * detail);
    add_box(meshes);
    add_surface(meshes, column, 7 * detail, column_outline.size() - 1);
    add_surface(meshes, cypress, 6 * detail, 8 * detail);
    return meshes;
}

} // namespace demo
