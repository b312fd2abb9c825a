#version 140
in vec3 position;
in vec3 normal;
uniform mat4 to_clip;
uniform vec3 origin;
uniform vec3 eye_fraction;
uniform int segments;
uniform vec4 cut;
// See src/tess/skin.rs.
uniform sampler2D skin;
out vec3 facing;
out vec3 from_eye;
// In tiles along s and t.
centroid out vec2 place;
out vec2 unclamped_place;
// Where the patch's paint starts in the skin, and its orders.
flat out ivec3 layout_of;
flat out int is_two_sided;

ivec4 bytes(int index) {
    return ivec4(texelFetch(skin, ivec2(index, 0), 0) * 255.0 + 0.5);
}

int folded(int along, int stride) {
    return (along + stride / 2) / stride * stride;
}

void main() {
    // The inverse of Grid::vertex.
    int width = segments + 1;
    int batched = gl_VertexID / 8;
    int slot = batched / (width * width) * 8 + gl_VertexID % 8;
    int s = batched % (width * width) / width;
    int t = batched % width;
    ivec4 header = bytes(2 * slot);
    ivec4 strides = max(bytes(2 * slot + 1), 1);
    if (s == 0) t = folded(t, strides.x);
    else if (t == segments) s = folded(s, strides.y);
    else if (s == segments) t = segments - folded(segments - t, strides.z);
    else if (t == 0) s = segments - folded(segments - s, strides.w);

    layout_of = ivec3(header.x | header.y << 8 | header.z << 16, 1 << (header.w & 15), 1 << (header.w >> 4 & 7));
    is_two_sided = header.w >> 7;
    place = vec2(ivec2(s, t) * layout_of.yz) / float(segments);
    unclamped_place = place;
    from_eye = (position + origin) - eye_fraction;
    facing = normal;
    gl_ClipDistance[0] = dot(cut, vec4(from_eye, 1.0));
    gl_Position = to_clip * vec4(from_eye, 1.0);
}
