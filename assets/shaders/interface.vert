#version 100
attribute vec2 position;
attribute vec2 uv;
attribute vec4 color;
uniform vec2 screen_size;
varying vec2 texel;
varying vec4 tint;

void main() {
    gl_Position = vec4(position / screen_size * vec2(2.0, -2.0) + vec2(-1.0, 1.0), 0.0, 1.0);
    texel = uv;
    tint = color / 255.0;
}
