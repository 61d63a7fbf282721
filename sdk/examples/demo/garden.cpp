#include "garden.hpp"

#include <glm/ext/matrix_clip_space.hpp>
#include <glm/ext/matrix_transform.hpp>

#include <algorithm>

namespace demo {
namespace {

using glm::mat4;
using glm::vec3;

// Lengths are in metres. The route runs along -z, past rows of sculptures between two colonnades.
constexpr uint32_t row_size = 8;
constexpr float row_spacing = 2.6F;
constexpr float metres_a_frame = row_spacing / row_size;
constexpr float first_row_distance = 23;
constexpr uint32_t braking_frames = 66;
constexpr uint32_t frames_in_view = 80; // By then a sculpture and its shadow are behind the camera.
constexpr float frames_to_grow = 14;
constexpr float bay_length = 3.6F;
constexpr vec3 limestone{0.72F, 0.63F, 0.5F};
constexpr vec3 up{0, 1, 0};

// A fixed value from 0 to 1 for each number.
float scatter(uint32_t number) {
    number *= 0x9e3779b1U;
    return static_cast<float>((number ^ number >> 15) * 0x2c1b3c6dU >> 16) / 65535;
}

mat4 placed(vec3 position, vec3 size) {
    return scale(translate(mat4{1}, position), size);
}

Object block(vec3 foot, vec3 size, vec3 tint = limestone) {
    return {Shape::box, {placed(foot, size), tint, Finish::stone}};
}

float distance_travelled(uint32_t frame, uint32_t material_count) {
    const auto braked = static_cast<float>(frame - std::min(frame, material_count));
    return metres_a_frame * (static_cast<float>(frame) - braked * braked / (2 * braking_frames));
}

FrameUniforms camera(uint32_t frame, float travelled, float aspect, uint32_t shadow_size) {
    const vec3 eye{0.7F * std::sin(0.045F * travelled), 3, -travelled};
    const vec3 gaze{-0.07F * std::sin(0.03F * travelled + 1), -0.07F, -1};
    mat4 lens = glm::perspectiveRH_ZO(0.95F, aspect, 0.2F, 400.0F);
    lens[1][1] *= -1;

    // The shadow map follows the camera in whole texels, or its edges would crawl.
    constexpr float reach = 26;
    const vec3 sun = normalize(vec3{-0.8F, 0.52F, 0.3F});
    const mat4 from_sun = lookAt(vec3{0}, -sun, up);
    const float texel = 2 * reach / static_cast<float>(shadow_size);
    const vec3 centre = texel * floor(vec3{from_sun * glm::vec4{0, 0, eye.z - 18, 1}} / texel);
    const mat4 shadow_lens = glm::orthoRH_ZO(centre.x - reach, centre.x + reach, centre.y + reach, centre.y - reach,
                                             -centre.z - 60, -centre.z + 60);

    return {.world_to_screen = lens * lookAt(eye, eye + gaze, up),
            .world_to_shadow = shadow_lens * from_sun,
            .screen_to_ray = inverse(lens * lookAt(vec3{0}, gaze, up)),
            .eye = eye,
            .seconds = static_cast<float>(frame) / frames_a_second,
            .sun = sun,
            .shadow_texel = 1 / static_cast<float>(shadow_size)};
}

void add_colonnades(View& view, float travelled) {
    constexpr uint32_t bays_in_view = 34;
    constexpr float length = bays_in_view * bay_length;
    const auto first_bay = static_cast<uint32_t>(travelled / bay_length);
    const auto z_of = [](uint32_t bay) { return 6 - static_cast<float>(bay) * bay_length; };
    const float middle = z_of(first_bay) - length / 2;
    for (const float side : {-1.0F, 1.0F}) {
        const float x = 9 * side;
        for (uint32_t bay = first_bay; bay < first_bay + bays_in_view; ++bay) {
            const float z = z_of(bay);
            view.scenery.push_back(
                {Shape::column, {placed({x, 0.3F, z}, {0.42F, 5, 0.42F}), limestone, Finish::fluted}});
            view.scenery.push_back(block({x, 5.3F, z}, {1.2F, 0.2F, 1.2F}));
            if (const float luck = scatter(2 * bay + (side > 0 ? 1 : 0)); luck > (side > 0 ? 0.2F : 0.6F)) {
                const vec3 foot{side * (13 + 7 * scatter(bay + 99)), 0, z + 1.8F};
                view.scenery.push_back(
                    {Shape::cypress,
                     {placed(foot, {1.1F, 5 + 5 * luck, 1.1F}), {0.05F, 0.11F, 0.03F}, Finish::leaves}});
            }
        }
        view.scenery.push_back(block({x, 0, middle}, {1.8F, 0.3F, length}));
        view.scenery.push_back(block({x, 5.5F, middle}, {0.9F, 0.6F, length}));
        view.scenery.push_back(block({x, 6.1F, middle}, {1.4F, 0.2F, length}));
        view.scenery.push_back(block({0.85F * side, 0, middle}, {0.22F, 0.1F, length}));
    }
}

// Each sculpture rises with its plinth as the camera comes near. The outer ones stand higher, to be seen.
void add_sculpture(View& view, uint32_t material, uint32_t frame) {
    const uint32_t row = material / row_size;
    const uint32_t lane = material % row_size / 2;
    const float side = (material + row) % 2 == 0 ? -1 : 1;
    const auto outwards = static_cast<float>(lane);
    const float young = 1 - std::min(static_cast<float>(frame - material + 2) / frames_to_grow, 1.0F);
    const float grown = 1 - young * young;

    const vec3 foot{side * (1.9F + 1.65F * outwards), 0,
                    -first_row_distance - row_spacing * (static_cast<float>(row) + outwards / 4)};
    const float height = grown * (0.3F + 0.42F * outwards + 0.35F * scatter(material));
    view.scenery.push_back(block(foot, {0.6F * grown, height, 0.6F * grown}));
    view.scenery.push_back(block(foot + height * up, vec3{0.8F, 0.08F, 0.8F} * grown, 0.35F * limestone));

    const float size = grown * (1.05F + 0.25F * scatter(material + 7));
    const float turn = 0.7F * view.uniforms.seconds + 6 * scatter(material + 3);
    const mat4 to_world = rotate(placed(foot + (height + 0.08F + 0.53F * size) * up, vec3{size}), turn, up);
    view.sculptures.push_back({static_cast<Shape>(material % sculpture_shape_count), {to_world}});
}

} // namespace

uint32_t route_frames(uint32_t material_count) {
    return material_count + braking_frames;
}

View view_of_frame(uint32_t frame, uint32_t material_count, float aspect, uint32_t shadow_size) {
    const float travelled = distance_travelled(frame, material_count);
    View view{.uniforms = camera(frame, travelled, aspect, shadow_size)};
    const auto steps = static_cast<uint32_t>(travelled / metres_a_frame);
    view.first_material = steps - std::min(steps, frames_in_view);
    for (uint32_t material = view.first_material; material <= frame && material < material_count; ++material) {
        add_sculpture(view, material, frame);
    }
    add_colonnades(view, travelled);
    view.scenery.push_back({Shape::box, {placed({0, -1, -travelled}, {500, 1, 500}), limestone, Finish::ground}});
    return view;
}

} // namespace demo
