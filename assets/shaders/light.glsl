#version 140
// Comes before the fragment shaders that use it. src/picture/light.rs does the same for pictures.
const vec3 SUN = vec3(-0.66, -0.42, 0.62);

vec3 lit(vec3 color, vec3 normal, vec3 from_eye) {
    // Squared, so that gentle slopes still read.
    float sunlight = max(dot(normal, SUN), 0.0);
    vec3 sun = vec3(1.45, 1.36, 1.2) * sunlight * sunlight;
    vec3 sky = mix(vec3(0.07, 0.06, 0.06), vec3(0.17, 0.21, 0.29), 0.5 + 0.5 * normal.z);
    // A lamp at the eye keeps the undersides of overhangs readable.
    float lamp = 0.16 * abs(dot(normal, normalize(from_eye)));
    vec3 light = color * color * (sun + sky + lamp);
    // Rolled off, so that sunlit snow keeps its shape.
    return sqrt(min(light, 0.25) + max(light - 0.25, 0.0) / (1.0 + 1.1 * max(light - 0.25, 0.0)));
}
#line 1
