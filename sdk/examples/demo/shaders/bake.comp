#version 450
layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 0, binding = 4, rgba8) uniform writeonly image2D baked;

float lattice(ivec2 point, int period) {
    uvec2 wrapped = uvec2(point & (period - 1));
    uint mixed = wrapped.x * 0x9e3779b1u ^ wrapped.y * 0x85ebca77u ^ uint(period) * 0xc2b2ae3du;
    mixed = (mixed ^ mixed >> 15) * 0x2c1b3c6du;
    return float(mixed >> 16) / 65535.0;
}

// Noise that repeats every 1, with its slope in y and z.
vec3 mottling(vec2 at) {
    vec3 sum = vec3(0.0);
    float share = 0.45;
    for (int period = 4; period <= 128; period *= 2) {
        ivec2 cell = ivec2(at * period);
        vec2 inside = fract(at * period);
        vec2 weight = inside * inside * (3.0 - 2.0 * inside);
        vec2 left = vec2(lattice(cell, period), lattice(cell + ivec2(0, 1), period));
        vec2 right = vec2(lattice(cell + ivec2(1, 0), period), lattice(cell + 1, period));
        vec2 row = mix(left, right, weight.x);
        vec2 rise = vec2(mix(right.x - left.x, right.y - left.y, weight.y), row.y - row.x);
        sum += vec3(share * mix(row.x, row.y, weight.y), rise * inside * (1.0 - inside));
        share *= 0.56;
    }
    return sum;
}

void main() {
    vec2 at = vec2(gl_GlobalInvocationID.xy) / vec2(imageSize(baked));
    vec3 height = mottling(at);
    float vein = 1.0 - smoothstep(0.0, 0.3, abs(sin(6.28318 * (at.x + 2.0 * at.y) + 11.0 * height.x)));
    imageStore(baked, ivec2(gl_GlobalInvocationID.xy), vec4(height.x, vein, 0.5 + 0.7 * height.yz));
}
