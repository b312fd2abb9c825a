// The variants of Shading, plus NO_BANK.
uniform int shading;
// See src/tess/skin.rs, and src/editor/gpu/atlas.rs for the other two.
uniform sampler2D skin;
uniform sampler2D atlas;
uniform sampler2D table;
in vec3 facing;
in vec3 from_eye;
centroid in vec2 place;
in vec2 unclamped_place;
flat in ivec3 layout_of;
flat in int is_two_sided;
out vec4 fragment;

const int TEXTURED = 0, PLAIN = 1, STRETCH = 2, DISPLACE = 3, ARROWS = 4, LIGHT = 5, NO_BANK = 8;
const int EMPTY = 65535;
const float CELL = 128.0;
// Ground with no tiles is tinted by its slope.
const vec3 LEVEL = vec3(0.52, 0.574, 0.436);
const vec3 STEEP = vec3(0.648, 0.592, 0.53);
const vec3 BACK = vec3(0.4, 0.374, 0.49);

vec4 texel(int index) {
    return texelFetch(skin, ivec2(index & 255, index >> 8), 0);
}

ivec2 words(vec4 texel) {
    ivec4 bytes = ivec4(texel * 255.0 + 0.5);
    return bytes.xz | bytes.yw << 8;
}

vec2 turned(vec2 uv, int turns) {
    if ((turns & 1) == 1) uv = vec2(1.0 - uv.y, uv.x);
    return (turns & 2) == 2 ? 1.0 - uv : uv;
}

// It keeps half a texel of the coarser mipmap inside the cell, so that no neighbour bleeds in.
vec4 from_atlas(int cell, vec2 uv, float level) {
    float size = (cell & 4096) == 0 ? CELL : 2.0 * CELL;
    float margin = 0.5 * exp2(ceil(level));
    vec2 inside = clamp(uv * (size - 1.0) + 0.5, margin, size - margin);
    return textureLod(atlas, (vec2(cell & 63, cell >> 6 & 63) * CELL + inside) / vec2(textureSize(atlas, 0)), level);
}

vec4 layer(int tile, int turns, int flags, vec2 uv, float level) {
    ivec2 cells = words(texelFetch(table, ivec2(tile & 255, tile >> 8), 0));
    vec2 own = turned(uv, turns);
    if ((flags & 256) != 0 && cells.x != 0) {
        int quadrant = flags >> 6 & 3;
        own = 0.5 * (own + vec2(quadrant >> 1, (quadrant + 1) >> 1 & 1));
    }
    float cover = cells.y == 0 ? 1.0 : from_atlas(cells.y, turned(uv, turns + (cells.y >> 13)), level).a;
    return vec4(from_atlas(cells.x, own, level).rgb, cover);
}

vec3 tint(ivec2 tile, vec2 uv) {
    int width = layout_of.y + 1;
    int first = layout_of.x + 2 * layout_of.y * layout_of.z + tile.y * width + tile.x;
    return mix(mix(texel(first), texel(first + 1), uv.x), mix(texel(first + width), texel(first + width + 1), uv.x), uv.y).rgb;
}

float lumel(ivec2 at) {
    at = clamp(at, ivec2(0), 4 * layout_of.yz - 1);
    int first = layout_of.x + 2 * layout_of.y * layout_of.z + (layout_of.y + 1) * (layout_of.z + 1);
    return texel(first + at.y * layout_of.y + (at.x >> 2))[at.x & 3];
}

float baked_light() {
    vec2 at = place * 4.0 - 0.5, share = fract(at);
    ivec2 first = ivec2(floor(at));
    return mix(
        mix(lumel(first), lumel(first + ivec2(1, 0)), share.x),
        mix(lumel(first + ivec2(0, 1)), lumel(first + 1), share.x),
        share.y);
}

// How much of a pixel an arrow to the top of a unit square covers.
float arrow(vec2 uv, float pixel) {
    vec2 at = vec2(abs(uv.x - 0.5), uv.y);
    float head = max(0.75 * (at.x - (at.y - 0.16)), at.y - 0.44);
    float shaft = max(at.x - 0.05, abs(at.y - 0.6) - 0.24);
    return clamp(0.5 - min(head, shaft) / pixel, 0.0, 1.0);
}

// Of the tile's side that is furthest from 2 m: log2 of its length over that.
float stretch(vec2 across, vec2 down) {
    vec3 moved_across = dFdx(from_eye), moved_down = dFdy(from_eye);
    vec2 sizes = vec2(length(moved_across * down.y - moved_down * across.y), length(moved_down * across.x - moved_across * down.x));
    vec2 powers = log2(sizes / max(abs(across.x * down.y - across.y * down.x), 1e-12) / 2.0);
    return abs(powers.x) > abs(powers.y) ? powers.x : powers.y;
}

void main() {
    int view = shading & 7;
    vec3 normal = normalize(facing);
    vec2 across = dFdx(unclamped_place), down = dFdy(unclamped_place);
    // In tiles. Going by the longer axis alone would blur all ground that is seen at a low angle.
    float longer = max(length(across), length(down));
    float pixel = max(min(length(across), length(down)), longer / 2.5);
    ivec2 tile = clamp(ivec2(place), ivec2(0), layout_of.yz - 1);
    vec2 uv = clamp(place - vec2(tile), 0.0, 1.0);
    ivec4 stored = ivec4(0, EMPTY, EMPTY, EMPTY);
    if (layout_of.x > 0 && view != PLAIN) {
        int first = layout_of.x + 2 * (tile.y * layout_of.y + tile.x);
        stored = ivec4(words(texel(first)), words(texel(first + 1)));
    }
    int flags = stored.x;

    vec3 ground = mix(STEEP, LEVEL, smoothstep(0.66, 0.92, normal.z));
    if (view == TEXTURED || view == ARROWS) {
        float level = clamp(log2(pixel * CELL), 0.0, 7.0);
        if (stored.y != EMPTY && shading < NO_BANK) {
            ground = layer(stored.y, flags, flags, uv, level).rgb;
            for (int index = 2; index < 4 && stored[index] != EMPTY; index++) {
                vec4 upper = layer(stored[index], flags >> (2 * index - 2), 0, uv, level);
                ground = mix(ground, upper.rgb, upper.a);
            }
        }
        if (layout_of.x > 0) ground *= tint(tile, uv);
    }
    float clarity = 1.0 - smoothstep(0.12, 0.35, longer);
    if (view == STRETCH) {
        float power = clamp(stretch(across, down) / 2.0, -1.0, 1.0);
        ground = mix(vec3(0.7), power > 0.0 ? vec3(0.85, 0.18, 0.1) : vec3(0.15, 0.35, 0.9), abs(power));
    } else if (view == DISPLACE) {
        // As in Shading::legend.
        float index = float(flags >> 9 & 15);
        ground = index == 0.0 ? vec3(0.6) : 0.55 + 0.3 * cos(6.2832 * (index * 0.382 + vec3(0.0, 0.333, 0.667)));
    } else if (view == ARROWS) {
        vec2 orders = vec2(layout_of.yz);
        float of_patch = arrow((place / orders - 0.5) * 1.6 + 0.5, 1.6 * longer / min(orders.x, orders.y));
        ground = mix(ground, vec3(0.95, 0.55, 0.12), 0.85 * of_patch);
        if (stored.y != EMPTY) ground = mix(ground, vec3(0.1, 0.12, 0.3), clarity * arrow(turned(uv, flags), longer));
    }
    if (view == STRETCH || view == DISPLACE) {
        vec2 to_line = min(uv, 1.0 - uv) / max(abs(across) + abs(down), 1e-6);
        ground *= 1.0 - 0.3 * clarity * clamp(1.0 - min(to_line.x, to_line.y), 0.0, 1.0);
    }

    if (!gl_FrontFacing) {
        normal = -normal;
        if (is_two_sided == 0) ground = BACK;
    } else if (view == LIGHT) {
        fragment = vec4(mix(vec3(0.1, 0.12, 0.18), vec3(1.0, 0.97, 0.9), baked_light()), 1.0);
        return;
    }
    fragment = vec4(lit(ground, normal, from_eye), 1.0);
}
