// Blends up to twelve tiling textures by the weights of Drumlin's vertices, projected along three axes.
// Godot reads TEXCOORD_2 to TEXCOORD_7 of a glTF as CUSTOM0 to CUSTOM2.
shader_type spatial;
// Walls may be sheets, which are seen from both sides.
render_mode cull_disabled;

uniform float repeats_every = 8.0;
uniform float sharpness : hint_range(1.0, 16.0) = 6.0;
uniform bool use_vertex_colors = true;
uniform sampler2D layer_1 : source_color, hint_default_black, filter_linear_mipmap_anisotropic;
uniform sampler2D layer_2 : source_color, hint_default_black, filter_linear_mipmap_anisotropic;
uniform sampler2D layer_3 : source_color, hint_default_black, filter_linear_mipmap_anisotropic;
uniform sampler2D layer_4 : source_color, hint_default_black, filter_linear_mipmap_anisotropic;
uniform sampler2D layer_5 : source_color, hint_default_black, filter_linear_mipmap_anisotropic;
uniform sampler2D layer_6 : source_color, hint_default_black, filter_linear_mipmap_anisotropic;
uniform sampler2D layer_7 : source_color, hint_default_black, filter_linear_mipmap_anisotropic;
uniform sampler2D layer_8 : source_color, hint_default_black, filter_linear_mipmap_anisotropic;
uniform sampler2D layer_9 : source_color, hint_default_black, filter_linear_mipmap_anisotropic;
uniform sampler2D layer_10 : source_color, hint_default_black, filter_linear_mipmap_anisotropic;
uniform sampler2D layer_11 : source_color, hint_default_black, filter_linear_mipmap_anisotropic;
uniform sampler2D layer_12 : source_color, hint_default_black, filter_linear_mipmap_anisotropic;

varying vec3 place;
varying vec3 facing;
varying vec4 first;
varying vec4 second;
varying vec4 third;

void vertex() {
	place = (MODEL_MATRIX * vec4(VERTEX, 1.0)).xyz / repeats_every;
	facing = MODEL_NORMAL_MATRIX * NORMAL;
	first = CUSTOM0;
	second = CUSTOM1;
	third = CUSTOM2;
}

// The gradients are given, since a texture cannot work them out inside a branch.
vec4 weighed(sampler2D layer, float weight, vec3 at, vec3 dx, vec3 dy, vec3 shares) {
	if (weight < 0.002) {
		return vec4(0.0);
	}
	vec3 color = textureGrad(layer, vec2(at.z, -at.y), dx.zy, dy.zy).rgb * shares.x
		+ textureGrad(layer, at.xz, dx.xz, dy.xz).rgb * shares.y
		+ textureGrad(layer, vec2(at.x, -at.y), dx.xy, dy.xy).rgb * shares.z;
	// A layer with no texture is black, and does not count.
	return vec4(color, float(color != vec3(0.0))) * weight;
}

void fragment() {
	vec3 shares = pow(abs(normalize(facing)), vec3(sharpness));
	shares /= shares.x + shares.y + shares.z;
	vec3 dx = dFdx(place);
	vec3 dy = dFdy(place);
	vec4 sum = vec4(0.0);
	sum += weighed(layer_1, first.x, place, dx, dy, shares);
	sum += weighed(layer_2, first.y, place, dx, dy, shares);
	sum += weighed(layer_3, first.z, place, dx, dy, shares);
	sum += weighed(layer_4, first.w, place, dx, dy, shares);
	sum += weighed(layer_5, second.x, place, dx, dy, shares);
	sum += weighed(layer_6, second.y, place, dx, dy, shares);
	sum += weighed(layer_7, second.z, place, dx, dy, shares);
	sum += weighed(layer_8, second.w, place, dx, dy, shares);
	sum += weighed(layer_9, third.x, place, dx, dy, shares);
	sum += weighed(layer_10, third.y, place, dx, dy, shares);
	sum += weighed(layer_11, third.z, place, dx, dy, shares);
	sum += weighed(layer_12, third.w, place, dx, dy, shares);
	// Vertex colours are linear, and the Compatibility renderer wants sRGB.
	vec3 tint = use_vertex_colors ? pow(COLOR.rgb, vec3(OUTPUT_IS_SRGB ? 1.0 / 2.2 : 1.0)) : vec3(1.0);
	// Ground with no tiles has no weights.
	ALBEDO = (sum.a > 0.002 ? sum.rgb / sum.a : vec3(0.3)) * tint;
	ROUGHNESS = 1.0;
}
