layout(set = 1, binding = 2) uniform Palette {
    vec4 colours[8];
} palette;

vec3 pigment(float number) {
    return palette.colours[int(floor(number)) & 7].rgb;
}
