// It tiles. Red is mottling, green is veins, blue and alpha are the slope of the mottling.
layout(set = 1, binding = 1) uniform sampler2D baked;

vec4 stone(vec2 at) {
    return textureLod(baked, at, 0.0);
}
