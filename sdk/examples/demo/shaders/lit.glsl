#include "frame.glsl"
#include "air.glsl"

layout(set = 1, binding = 0) uniform sampler2DShadow shadow_map;

layout(location = 0) in vec3 world_position;
layout(location = 1) in vec3 world_normal;
layout(location = 2) in vec3 local_position;
layout(location = 3) in vec2 uv;
layout(location = 0) out vec4 pixel;

struct Surface {
    vec3 colour;
    vec3 normal;
    float roughness;
    float metal;
};

// 1 in the sun, 0 in shadow. `offset` is in texels of the shadow map.
float sun_reaches(vec2 offset) {
    vec3 place = (frame.world_to_shadow * vec4(world_position + 60.0 * frame.shadow_texel * world_normal, 1.0)).xyz;
    float lit = textureLod(shadow_map, vec3(0.5 + 0.5 * place.xy + offset * frame.shadow_texel, place.z - 0.001), 0.0);
    return max(lit, smoothstep(0.85, 1.0, max(abs(place.x), abs(place.y))));
}

vec3 to_eye() {
    return normalize(frame.eye - world_position);
}

// 0 where the surface faces the eye, 1 at its outline.
float grazing(vec3 normal) {
    return 1.0 - clamp(dot(normal, to_eye()), 0.0, 1.0);
}

vec3 daylight(Surface surface, float sun) {
    vec3 view = to_eye();
    float edge = grazing(surface.normal);
    float gloss = 1.0 - surface.roughness;
    vec3 mirror = mix(vec3(0.04), surface.colour, surface.metal);
    mirror += (1.0 - mirror) * gloss * gloss * edge * edge * edge * edge;

    vec3 direct = sunlight * sun * max(dot(surface.normal, frame.sun), 0.0);
    vec3 ambient = mix(vec3(0.34, 0.25, 0.17), vec3(0.24, 0.33, 0.52), 0.5 + 0.5 * surface.normal.y);
    float sharpness = 8.0 + 300.0 * gloss * gloss;
    float highlight = 0.12 * sharpness * pow(max(dot(surface.normal, normalize(view + frame.sun)), 0.001), sharpness);
    vec3 bounce = reflect(-view, surface.normal);
    float blur = 0.02 + surface.roughness;
    vec3 around = mix(vec3(0.30, 0.22, 0.13), sky_colour(bounce), smoothstep(-blur, blur, bounce.y));
    return surface.colour * (1.0 - 0.85 * surface.metal) * (direct + ambient) + mirror * (around + direct * highlight);
}
