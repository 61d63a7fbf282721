#version 450
#extension GL_GOOGLE_include_directive : require
#include "frame.glsl"

layout(set = 1, binding = 3) uniform sampler2D scene;

layout(location = 0) in vec2 screen;
layout(location = 0) out vec4 pixel;

vec3 scene_at(vec2 at) {
    return textureLod(scene, 0.5 + 0.5 * at, 0.0).rgb;
}

vec3 exposed(vec3 light) {
    return 1.0 - exp(-0.9 * light);
}

void main() {
    // Softens jagged edges by blurring along them.
    vec2 texel = 2.0 / vec2(textureSize(scene, 0));
    vec3 centre = exposed(scene_at(screen));
    vec2 slope = vec2(0.0);
    vec3 glare = vec3(0.0);
    for (int tap = 0; tap < 4; ++tap) {
        vec2 corner = vec2(tap & 1, tap >> 1) - 0.5;
        slope += corner * exposed(scene_at(screen + corner * texel)).g;
        glare += clamp(scene_at(screen + 4.0 * corner * texel) - 1.5, 0.0, 2.0);
    }
    vec2 along = vec2(-slope.y, slope.x) / (length(slope) + 0.03) * texel;
    vec3 colour = (centre + exposed(scene_at(screen + 0.8 * along)) + exposed(scene_at(screen - 0.8 * along))) / 3.0;

    colour = min(colour + 0.03 * glare, 1.0) * (1.0 - 0.14 * dot(screen, screen));
    colour = pow(max(colour, 1e-5), vec3(1.0 / 2.2));
    pixel = vec4(mix(colour, smoothstep(0.0, 1.0, colour), 0.5), 1.0);
}
