// The products of a template with every window of a picture, by overlap-save: each tile of the picture is transformed,
// multiplied by the template's conjugate spectrum, and transformed back. There are three passes, and a group owns
// FFT_LINES lines of one layer in each.
//
// A layer holds four tiles, as the real and imaginary parts of two complex numbers; the template is real, so they do
// not mix. Layers lie one below another in a texture. The template's spectrum is one layer, made by the same passes.
#include "vision/fft.glsl"
#include "vision/match/pivot.glsl"
#include "vision/match/template.glsl"

#define FORWARD_ROWS 0
#define COLUMNS 1
#define INVERSE_ROWS 2

layout(local_size_x = FFT_LINES, local_size_y = PARTS) in;

layout(rgba32f, binding = 3) uniform image2D u_layers;
layout(binding = 2) uniform sampler2D u_spectra;
layout(r32f, binding = 0) uniform image2D u_products;

// The height of a layer; the channel, which is also its spectrum's layer; whether this pass makes that spectrum.
layout(location = 3) uniform ivec4 u_job;
// The places that a tile gives, across and down; the tiles across the picture; the first tile of the first layer.
layout(location = 4) uniform ivec4 u_tiles;
// The piece of the template: x, y, w, h.
layout(location = 5) uniform ivec4 u_piece;
// Whether to add to the products, and not replace them.
layout(location = 6) uniform bool u_accumulate;

int g_line, g_part;

// Of this invocation's element `k`, within its layer.
ivec2 position(int k) {
    ivec2 along_and_line = ivec2(fft_position(g_part, k), gl_GlobalInvocationID.x);
    return PASS == COLUMNS ? along_and_line.yx : along_and_line;
}

ivec2 layer_texel(int k) {
    return position(k) + ivec2(0, (u_job.z != 0 ? u_job.y : int(gl_WorkGroupID.y)) * u_job.x);
}

// Tiles past the last lie below the picture.
ivec2 tile_corner(int lane) {
    int tile = u_tiles.w + 4 * int(gl_WorkGroupID.y) + lane;
    return ivec2(tile % u_tiles.z, tile / u_tiles.z) * u_tiles.xy;
}

#if PASS == FORWARD_ROWS

vec4 template_element(int k, vec3 scaling) {
    ivec2 p = position(k);
    float tap = unit_tap(texelFetch(u_taps, u_piece.xy + min(p, u_piece.zw - 1), 0), u_job.y, scaling);
    return all(lessThan(p, u_piece.zw)) ? vec4(tap, tap, 0.0, 0.0) / float(FFT_SIZE * u_job.x) : vec4(0.0);
}

float picture_element(ivec2 p, vec3 pivot) {
    float value = (picture_values(p) - pivot)[CHANNELS == 3 ? u_job.y : 0];
    return all(lessThan(p, textureSize(u_values, 0))) ? value : 0.0;
}

void run(out vec4 v[8]) {
    if (u_job.z != 0) {
        vec3 scaling = tap_scaling(u_job.y);
        for (int k = 0; k < 8; ++k) v[k] = template_element(k, scaling);
    } else {
        vec3 pivot = picture_pivot();
        for (int lane = 0; lane < 4; ++lane) {
            ivec2 corner = tile_corner(lane) + u_piece.xy;
            for (int k = 0; k < 8; ++k) v[k][lane] = picture_element(corner + position(k), pivot);
        }
    }
    fft_forward(v, g_line, g_part);
    for (int k = 0; k < 8; ++k) imageStore(u_layers, layer_texel(k), v[k]);
}

#elif PASS == COLUMNS

void run(out vec4 v[8]) {
    for (int k = 0; k < 8; ++k) v[k] = imageLoad(u_layers, layer_texel(k));
    fft_forward(v, g_line, g_part);
    if (u_job.z == 0) {
        for (int k = 0; k < 8; ++k) {
            v[k] = fft_multiply_conjugate(v[k], texelFetch(u_spectra, position(k) + ivec2(0, u_job.y * u_job.x), 0));
        }
        fft_inverse(v, g_line, g_part);
    }
    for (int k = 0; k < 8; ++k) imageStore(u_layers, layer_texel(k), v[k]);
}

#else

void run(out vec4 v[8]) {
    for (int k = 0; k < 8; ++k) v[k] = imageLoad(u_layers, layer_texel(k));
    fft_inverse(v, g_line, g_part);
    for (int lane = 0; lane < 4; ++lane) {
        ivec2 corner = tile_corner(lane), end = min(corner + u_tiles.xy, imageSize(u_products));
        for (int k = 0; k < 8; ++k) {
            ivec2 p = corner + position(k);
            if (any(greaterThanEqual(p, end))) continue;
            imageStore(u_products, p, vec4(v[k][lane] + (u_accumulate ? imageLoad(u_products, p).x : 0.0)));
        }
    }
}

#endif

void main() {
    g_line = int(gl_LocalInvocationID.x);
    g_part = int(gl_LocalInvocationID.y);
    vec4 v[8];
    run(v);
}
