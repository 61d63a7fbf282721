#version 450

layout(push_constant) uniform Window { vec2 size; } window;

layout(location = 0) in vec2 position;
layout(location = 1) in vec2 place_in_font;
layout(location = 2) in vec4 colour;

layout(location = 0) out vec2 out_place_in_font;
layout(location = 1) out vec4 out_colour;

void main() {
    out_place_in_font = place_in_font;
    out_colour = colour;
    gl_Position = vec4(position / window.size * 2.0 - 1.0, 0.0, 1.0);
}
