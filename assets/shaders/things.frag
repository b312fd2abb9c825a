in vec3 from_eye;
in vec4 facing;
in vec4 own;
out vec4 fragment;

void main() {
    if (!gl_FrontFacing && facing.w < 0.5) discard;
    vec3 color = own.rgb;
    if (facing.xyz != vec3(0.0)) color = lit(color, normalize(gl_FrontFacing ? facing.xyz : -facing.xyz), from_eye);
    fragment = vec4(color, 1.0) * own.a;
}
