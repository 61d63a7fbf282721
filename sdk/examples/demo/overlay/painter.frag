#version 450

layout(binding = 0) uniform sampler2D font;

layout(location = 0) in vec2 place_in_font;
layout(location = 1) in vec4 colour;

layout(location = 0) out vec4 pixel;

void main() {
    pixel = vec4(colour.rgb, colour.a * texture(font, place_in_font).r);
}
