#version 450
#extension GL_GOOGLE_include_directive : require
#include "placed.glsl"

layout(location = 2) in vec2 coordinates;

void main() {
    place(position, normal, coordinates);
}
