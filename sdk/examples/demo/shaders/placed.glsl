#include "frame.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;

layout(location = 0) out vec3 world_position;
layout(location = 1) out vec3 world_normal;
layout(location = 2) out vec3 local_position;
layout(location = 3) out vec2 uv;
invariant gl_Position;

void place(vec3 point, vec3 facing, vec2 coordinates) {
    vec4 world = object.to_world * vec4(point, 1.0);
    world_position = world.xyz;
    world_normal = normalize(mat3(object.to_world) * facing);
    local_position = point;
    uv = coordinates;
    gl_Position = frame.world_to_screen * world;
}
