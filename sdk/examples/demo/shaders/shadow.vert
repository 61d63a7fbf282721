#version 450
#extension GL_GOOGLE_include_directive : require
#include "frame.glsl"

layout(location = 0) in vec3 position;

void main() {
    gl_Position = frame.world_to_shadow * (object.to_world * vec4(position, 1.0));
}
