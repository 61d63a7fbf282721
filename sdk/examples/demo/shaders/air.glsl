const vec3 sunlight = vec3(3.3, 2.45, 1.55);

vec3 sky_colour(vec3 ray) {
    float low = exp(-5.5 * max(ray.y, 0.0));
    float sunward = 0.5 + 0.5 * dot(ray, frame.sun);
    vec3 horizon = mix(vec3(0.66, 0.78, 0.90), vec3(1.70, 1.20, 0.65), sunward);
    return mix(vec3(0.04, 0.22, 0.66), horizon, low);
}

vec3 fogged(vec3 colour, vec3 position) {
    vec3 path = position - frame.eye;
    float clear = exp(-0.00022 * dot(path, path));
    return mix(sky_colour(normalize(path)), colour, clear);
}
