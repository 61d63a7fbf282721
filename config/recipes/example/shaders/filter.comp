#version 450
#extension GL_GOOGLE_include_directive : require
// generate.lua fills in the words between percent signs.
#include "colour.glsl"

const int group_size = %group_size%;
const int radius = %radius%;
const int tile_size = group_size + 2 * radius;

layout(local_size_x = group_size, local_size_y = group_size) in;
layout(binding = 0, rgba8) uniform readonly image2D source;
layout(binding = 1, rgba8) uniform writeonly image2D target;
layout(push_constant) uniform Settings { float strength; };

// The group's pixels and a border, each read and converted once.
shared vec3 tile[tile_size][tile_size];

void main() {
    const ivec2 size = imageSize(source);
    const ivec2 corner = ivec2(gl_WorkGroupID.xy) * group_size - radius;
    for (int i = int(gl_LocalInvocationIndex); i < tile_size * tile_size; i += group_size * group_size) {
        const ivec2 place = ivec2(i % tile_size, i / tile_size);
        tile[place.y][place.x] = linear_from_srgb(imageLoad(source, clamp(corner + place, ivec2(0), size - 1)).rgb);
    }
    barrier();

    const ivec2 at = ivec2(gl_LocalInvocationID.xy) + radius;
    vec3 sum = vec3(%bias%);
%taps%
    const ivec2 pixel = corner + at;
    if (all(lessThan(pixel, size))) {
        const vec3 light = mix(tile[at.y][at.x], sum, strength);
        imageStore(target, pixel, vec4(srgb_from_linear(light), imageLoad(source, pixel).a));
    }
}
