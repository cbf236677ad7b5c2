// The colour model has 16 levels of luma and of two opponent colours. A plane holds a value for each bin.
#include "image.glsl"
#include "vision/dcf/model.glsl"

const int k_colour_bins = 4096;

// Running histograms with a mean of 1, and the chances that follow from them.
const int k_object_plane = k_colour_planes, k_surround_plane = k_colour_planes + 1;
const int k_chance_plane = k_colour_planes + 2;

vec2 opponents(vec3 colour) {
    return vec2(colour.r - colour.g, 0.5 * (colour.r + colour.g) - colour.b);
}

// In levels. Weak colours are the common ones, so they get the finest. Grey is in the middle of one.
vec3 colour_place(vec3 colour) {
    vec2 chroma = opponents(colour);
    return vec3(16.0 * luma(colour), 8.5 + 8.0 * chroma / (abs(chroma) + k_chroma_knee));
}

int colour_bin(vec3 place) {
    ivec3 level = clamp(ivec3(place), 0, 15);
    return level.x | level.y << 4 | level.z << 8;
}

ivec2 colour_texel(int bin) {
    return ivec2(bin >> 2, bin >> 7) & (k_side - 1);
}

// The chance that a pixel of this colour is the object's.
float object_chance(vec3 colour) {
    int bin = colour_bin(colour_place(colour));
    vec4 four = fetch(k_chance_plane, colour_texel(bin));
    vec2 two = (bin & 2) == 0 ? four.xy : four.zw;
    return (bin & 1) == 0 ? two.x : two.y;
}
