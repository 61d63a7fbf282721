#version 450
#extension GL_GOOGLE_include_directive : require
#include "frame.glsl"

layout(location = 0) out vec2 screen;

// One triangle that covers the screen, at the far plane.
void main() {
    screen = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 4.0 - 1.0;
    gl_Position = vec4(screen, 1.0, 1.0);
}
