// Set 0 and the push constants. Every graphics stage includes this, so any two stages agree on them.
layout(set = 0, binding = 0) uniform Frame {
    mat4 world_to_screen;
    mat4 world_to_shadow;
    mat4 screen_to_ray;
    vec3 eye;
    float seconds;
    vec3 sun;
    float shadow_texel;
} frame;

layout(push_constant) uniform Object {
    mat4 to_world;
    vec3 tint;
    uint finish;
} object;
