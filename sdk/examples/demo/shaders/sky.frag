#version 450
#extension GL_GOOGLE_include_directive : require
#include "frame.glsl"
#include "air.glsl"
#include "baked.glsl"

layout(location = 0) in vec2 screen;
layout(location = 0) out vec4 pixel;

void main() {
    vec3 ray = normalize((frame.screen_to_ray * vec4(screen, 1.0, 1.0)).xyz);
    vec3 air = sky_colour(ray);

    vec2 overhead = ray.xz / (abs(ray.y) + 0.14) * vec2(0.10, 0.16) + 0.004 * frame.seconds;
    float cloud = stone(overhead).r;
    float sunny_side = clamp(0.55 + 7.0 * (cloud - stone(overhead + 0.012 * frame.sun.xz).r), 0.0, 1.0);
    vec3 cloud_colour = mix(vec3(0.56, 0.52, 0.62), vec3(1.7, 1.3, 0.98), sunny_side);
    vec3 colour = mix(air, cloud_colour, smoothstep(0.52, 0.72, cloud) * smoothstep(0.03, 0.22, ray.y));

    for (float range = 0.0; range < 2.0; ++range) {
        float ridge = (0.30 - 0.13 * range) * (stone(vec2((0.30 + 0.1 * range) * ray.x, 0.2 + 0.4 * range)).r - 0.1);
        vec3 rock = mix(air, vec3(0.20, 0.25, 0.40), (0.45 + 0.3 * range) * smoothstep(0.0, 0.08, ray.y));
        colour = mix(rock, colour, smoothstep(-0.001, 0.001, ray.y - ridge));
    }
    pixel = vec4(colour, 1.0);
}
