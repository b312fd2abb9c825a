#version 140
in vec3 position;
// Only tints use it, for a weight.
in vec3 normal;
uniform mat4 to_clip;
uniform vec3 origin;
uniform vec3 eye_fraction;
// A shift on the screen, a pull towards the eye, and the size of a point.
uniform vec4 style;
uniform vec4 cut;
uniform vec3 flat_depth;
out float weight;

void main() {
    vec3 from_eye = (position + origin) - eye_fraction;
    weight = normal.x;
    gl_ClipDistance[0] = dot(cut, vec4(from_eye, 1.0));
    vec3 depth = flat_depth == vec3(0.0) ? from_eye : flat_depth;
    gl_Position = to_clip * vec4(from_eye - depth * style.z, 1.0);
    gl_Position.xy += style.xy * gl_Position.w;
    gl_PointSize = style.w;
}
