#version 140
// Premultiplied.
uniform vec4 color;
// 1 if `weight` counts.
uniform float weighted;
in float weight;
out vec4 fragment;

void main() {
    fragment = color * mix(1.0, weight, weighted);
}
