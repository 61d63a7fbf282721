vec3 scramble(vec3 cell) {
    uvec3 bits = uvec3(ivec3(cell));
    uint mixed = bits.x * 0x9e3779b1u ^ bits.y * 0x85ebca77u ^ bits.z * 0xc2b2ae3du;
    mixed = (mixed ^ mixed >> 15) * 0x2c1b3c6du;
    return vec3(uvec3(mixed >> 22, mixed >> 12, mixed >> 2) & 1023u) / 511.5 - 1.0;
}

float corner(vec3 cell, vec3 inside, vec3 step) {
    return dot(scramble(cell + step), inside - step);
}

// Gradient noise, within about -1 and 1.
float noise(vec3 point) {
    vec3 cell = floor(point);
    vec3 inside = point - cell;
    vec3 weight = inside * inside * (3.0 - 2.0 * inside);
    vec4 near = vec4(corner(cell, inside, vec3(0, 0, 0)), corner(cell, inside, vec3(1, 0, 0)),
                     corner(cell, inside, vec3(0, 1, 0)), corner(cell, inside, vec3(1, 1, 0)));
    vec4 far = vec4(corner(cell, inside, vec3(0, 0, 1)), corner(cell, inside, vec3(1, 0, 1)),
                    corner(cell, inside, vec3(0, 1, 1)), corner(cell, inside, vec3(1, 1, 1)));
    vec4 square = mix(near, far, weight.z);
    vec2 line = mix(square.xy, square.zw, weight.y);
    return 1.5 * mix(line.x, line.y, weight.x);
}
