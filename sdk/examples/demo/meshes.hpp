#pragma once
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

#include <cstdint>
#include <vector>

namespace demo {

struct Vertex {
    glm::vec3 position;
    glm::vec3 normal;
    glm::vec2 coordinates;
};

// A sculpture is centred and about 1 tall. The others stand on the origin and are exactly 1 tall.
enum class Shape { orb, ring, knot, vase, spiral, urchin, die, box, column, cypress };
constexpr uint32_t sculpture_shape_count = 7;

struct Mesh {
    uint32_t first_index;
    uint32_t index_count;
};

struct Meshes {
    std::vector<Vertex> vertices;
    std::vector<uint32_t> indices;
    std::vector<Mesh> by_shape;
};

// `detail` multiplies the number of edges in each direction.
Meshes make_meshes(uint32_t detail);

} // namespace demo
