#include "noise.glsl"

// Tilts a normal by the slope of a height that was computed for each pixel.
vec3 bumped(vec3 normal, float height) {
    vec3 across = dFdx(world_position);
    vec3 down = dFdy(world_position);
    float area = dot(across, cross(down, normal));
    vec3 slope = dFdx(height) * cross(down, normal) + dFdy(height) * cross(normal, across);
    return normalize((abs(area) + 1e-12) * normal - sign(area) * slope);
}

// Tilts a normal by a normal map's slope, given along the texture's axes.
vec3 mapped(vec3 normal, vec2 slope) {
    vec3 along = dFdx(world_position) * dFdy(uv.y) - dFdy(world_position) * dFdx(uv.y);
    vec3 tangent = normalize(along - normal * dot(along, normal) + 1e-9);
    return normalize(normal + slope.x * tangent + slope.y * cross(normal, tangent));
}

// A spotlight that circles the object, on a microfacet surface.
vec3 lamp(Surface surface, vec3 offset, vec3 colour, float speed) {
    float angle = speed * frame.seconds;
    offset.xz = mat2(cos(angle), sin(angle), -sin(angle), cos(angle)) * offset.xz;
    vec3 path = object.to_world[3].xyz + offset - world_position;
    vec3 light = normalize(path);
    vec3 view = to_eye();
    vec3 halfway = normalize(light + view);
    float lit = max(dot(surface.normal, light), 0.0);
    float seen = max(dot(surface.normal, view), 0.01);
    float aligned = max(dot(surface.normal, halfway), 0.0);

    float spread = max(surface.roughness * surface.roughness, 0.03);
    float facets = spread / (aligned * aligned * (spread * spread - 1.0) + 1.0);
    float unmasked = 0.5 / mix(2.0 * lit * seen, lit + seen, spread);
    vec3 mirror = mix(vec3(0.04), surface.colour, surface.metal);
    mirror += (1.0 - mirror) * pow(clamp(1.0 - dot(view, halfway), 0.001, 1.0), 5.0);
    float cone = smoothstep(0.85, 0.97, dot(light, normalize(offset)));
    vec3 reflected = surface.colour * (1.0 - surface.metal) + mirror * facets * facets * unmasked;
    return colour * reflected * lit * cone / (1.0 + dot(path, path));
}
