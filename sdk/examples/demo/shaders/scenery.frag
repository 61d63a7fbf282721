#version 450
#extension GL_GOOGLE_include_directive : require
#include "lit.glsl"
#include "baked.glsl"

// The values of Finish, in garden.hpp.
const uint ground = 1, fluted = 2, leaves = 3;

void main() {
    vec3 at = world_position;
    vec3 normal = normalize(world_normal);
    vec4 grain = stone(0.22 * (abs(normal.y) > 0.7 ? at.xz : vec2(at.x + at.z, at.y)));
    Surface surface = Surface(object.tint * (0.72 + 0.5 * grain.r - 0.2 * grain.g), normal, 0.7, 0.0);
    vec2 blur = fwidth(at.xz) + 1e-4;

    if (object.finish == ground) {
        float aside = abs(at.x);
        vec2 tile = at.xz / 1.2;
        vec2 from_edge = (0.5 - abs(fract(tile) - 0.5)) * 1.2;
        vec2 joint = (1.0 - smoothstep(vec2(0.0), 0.012 + blur, from_edge)) * 0.03 / (0.03 + blur);
        vec2 square = clamp(sin(3.14159 * tile) * 0.4 / blur, -1.0, 1.0) / (1.0 + 3.0 * blur);
        surface.colour *= mix(vec3(0.60, 0.46, 0.38), vec3(1.0), 0.5 + 0.5 * square.x * square.y);
        surface.colour *= 1.0 - 0.6 * max(joint.x, joint.y);
        surface.roughness = 0.55;
        if (aside > 10.8) {
            surface = Surface(mix(vec3(0.04, 0.09, 0.02), vec3(0.20, 0.24, 0.05), grain.r), normal, 1.0, 0.0);
        } else if (aside < 0.8) {
            vec2 ripple = 0.02 * sin(at.xz * vec2(9.0, 6.0) + 14.0 * grain.r + 3.0 * frame.seconds) / (1.0 + 30.0 * blur.y);
            surface = Surface(vec3(0.03, 0.20, 0.22), normalize(vec3(ripple.x, 1.0, ripple.y)), 0.02, 0.7);
        }
    } else if (object.finish == fluted && local_position.y > 0.07 && local_position.y < 0.91) {
        float groove = sin(uv.x * 6.28318 * 16.0) * smoothstep(0.5, 0.0, blur.x * 4.0);
        surface.normal = normalize(normal + 0.4 * groove * vec3(-normal.z, 0.0, normal.x));
    } else if (object.finish == leaves) {
        vec4 tuft = stone(uv * vec2(2.0, 3.0) + object.to_world[3].z * 0.13);
        surface = Surface(object.tint * (0.2 + 1.6 * tuft.r), normalize(normal + 2.5 * (tuft.zwz - 0.5)), 1.0, 0.0);
    }

    float sun = 0.0;
    for (int tap = 0; tap < 4; ++tap) {
        sun += 0.25 * sun_reaches(vec2(tap & 1, tap >> 1) - 0.5);
    }
    // Upright things darken towards their foot, where less of the sky reaches.
    float open = abs(normal.y) > 0.7 ? 1.0 : 0.6 + 0.4 * smoothstep(0.0, 0.8, at.y);
    pixel = vec4(fogged(open * daylight(surface, sun), at), 1.0);
}
