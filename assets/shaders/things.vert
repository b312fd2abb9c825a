#version 140
in vec3 position;
// Zero if it is not lit. Its last number is 1 if the back shows too.
in vec4 normal;
// From 0 to 255.
in vec4 color;
uniform mat4 to_clip;
uniform vec3 origin;
uniform vec4 cut;
out vec3 from_eye;
out vec4 facing;
out vec4 own;

void main() {
    from_eye = position + origin;
    facing = normal;
    own = color / 255.0;
    gl_ClipDistance[0] = dot(cut, vec4(from_eye, 1.0));
    gl_Position = to_clip * vec4(from_eye, 1.0);
}
