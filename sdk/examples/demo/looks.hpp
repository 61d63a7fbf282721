#pragma once
#include <array>
#include <cstdint>

// What the game's pipelines are, apart from their code.
namespace demo {

// What a fragment or compute stage can bind. A bit's number is its binding.
using Resources = uint32_t;
enum : Resources { shadow_map = 1, baked_texture = 2, palette = 4, scene_texture = 8, baked_target = 16 };
constexpr uint32_t resource_count = 5;

enum class Pass { bake, shadow, scene, post };
enum class Blend { opaque, alpha, additive };
// Each value is the number of attributes.
enum class Vertices : uint32_t { none, positions, with_normals, with_coordinates };

struct Look {
    Pass pass = Pass::scene;
    Resources resources = 0;
    Vertices vertices = Vertices::none;
    Blend blend = Blend::opaque;
    bool two_sided = false;
};

// A pipeline from loose files in shaders/.
struct FixedPipeline {
    Look look;
    std::array<const char*, 2> files; // The second may be null.
};

enum Fixed { bake, shadow, scenery, sky, post };
constexpr std::array<FixedPipeline, 5> fixed_pipelines{{
    {{Pass::bake, baked_target}, {"bake.comp"}},
    {{Pass::shadow, 0, Vertices::positions}, {"shadow.vert"}},
    {{Pass::scene, shadow_map | baked_texture, Vertices::with_coordinates}, {"scenery.vert", "scenery.frag"}},
    {{Pass::scene, baked_texture, Vertices::none, Blend::opaque, true}, {"screen.vert", "sky.frag"}},
    {{Pass::post, scene_texture, Vertices::none, Blend::opaque, true}, {"screen.vert", "post.frag"}},
}};

// Materials take these in turn: marble, metal, glaze, glass, inlay, flame.
constexpr std::array<Look, 6> material_looks{{
    {Pass::scene, shadow_map | baked_texture, Vertices::with_coordinates},
    {Pass::scene, shadow_map, Vertices::with_normals},
    {Pass::scene, shadow_map | palette, Vertices::with_coordinates},
    {Pass::scene, shadow_map, Vertices::with_normals, Blend::alpha},
    {Pass::scene, shadow_map | baked_texture | palette, Vertices::with_coordinates, Blend::opaque, true},
    {Pass::scene, shadow_map | palette, Vertices::with_normals, Blend::additive},
}};

constexpr const Look& look_of_material(uint32_t index) {
    return material_looks[index % material_looks.size()];
}

} // namespace demo
