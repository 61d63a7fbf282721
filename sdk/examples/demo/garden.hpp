#pragma once
#include "meshes.hpp"

#include <glm/mat4x4.hpp>

// What there is to see in each frame of the route. Nothing here knows Vulkan, and no frame depends on another.
namespace demo {

constexpr uint32_t frames_a_second = 60;

// These two match frame.glsl.
struct FrameUniforms {
    glm::mat4 world_to_screen;
    glm::mat4 world_to_shadow;
    glm::mat4 screen_to_ray;
    glm::vec3 eye;
    float seconds;
    glm::vec3 sun;
    float shadow_texel;
};

enum class Finish : uint32_t { stone, ground, fluted, leaves };

struct ObjectConstants {
    glm::mat4 to_world;
    glm::vec3 tint;
    Finish finish;
};

struct Object {
    Shape shape;
    ObjectConstants constants;
};

struct View {
    FrameUniforms uniforms;
    std::vector<Object> scenery;
    // From near to far. Each has a material of its own, numbered on from `first_material`.
    std::vector<Object> sculptures;
    uint32_t first_material = 0;
};

// Material N first shows in frame N. After the last one the camera comes to rest.
uint32_t route_frames(uint32_t material_count);
View view_of_frame(uint32_t frame, uint32_t material_count, float aspect, uint32_t shadow_size);

} // namespace demo
