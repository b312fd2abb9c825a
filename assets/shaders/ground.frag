#version 100
precision highp float;
// Premultiplied. With no alpha, this draws lit ground.
uniform vec4 color;
// 1 if `facing` holds a weight for that colour.
uniform float weighted;
varying vec3 facing;
varying vec3 from_eye;

// In linear light. The tints show slope; they are not paint.
const vec3 LEVEL = vec3(0.27, 0.33, 0.19);
const vec3 STEEP = vec3(0.42, 0.35, 0.28);
const vec3 BACK = vec3(0.16, 0.14, 0.24);
const vec3 SUN = vec3(-0.66, -0.42, 0.62);

void main() {
    if (color.a > 0.0) {
        gl_FragColor = color * mix(1.0, facing.x, weighted);
        return;
    }
    vec3 normal = normalize(facing);
    vec3 ground = mix(STEEP, LEVEL, smoothstep(0.66, 0.92, normal.z));
    if (!gl_FrontFacing) {
        normal = -normal;
        ground = BACK;
    }
    // Squared, so that gentle slopes still read.
    float lit = max(dot(normal, SUN), 0.0);
    vec3 sun = vec3(1.45, 1.36, 1.2) * lit * lit;
    vec3 sky = mix(vec3(0.07, 0.06, 0.06), vec3(0.17, 0.21, 0.29), 0.5 + 0.5 * normal.z);
    // A lamp at the eye keeps the undersides of overhangs readable.
    float lamp = 0.16 * abs(dot(normal, normalize(from_eye)));
    gl_FragColor = vec4(sqrt(ground * (sun + sky + lamp)), 1.0);
}
