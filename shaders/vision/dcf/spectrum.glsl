// Spectra of windows. A group has LAYERS layers of 32x4 invocations, and each layer transforms one slice at a time. An
// invocation owns eight texels of a column of it: eight cells, or eight frequencies. A spectrum lies transposed, which
// saves a pass through shared memory.
//
// A slice's four real channels are transformed as two complex ones and never separated: the correlation of two such
// slices is the real part of their complex correlation. They change hands as half floats, as the atlas holds them.
// Transforms are scaled to keep energy.
#define FFT_SIZE 32
#define FFT_LINES 32
#define FFT_OWN_MEMORY
#include "vision/dcf/gains.glsl"
#include "vision/fft.glsl"

layout(local_size_x = 32, local_size_y = 4, local_size_z = LAYERS) in;

const int k_pitch = k_side + 1; // Neighbours in a column are in different banks too.

// Free for other uses between transforms; end such a use with group_sync().
shared uvec2 s_texels[LAYERS * k_side * k_pitch];

// Always 0. Since the compiler must read it again after each barrier, it cannot keep the dozens of addresses that
// follow from it in registers, of which Intel has too few.
shared int s_origin;

// Call this first.
void prepare_transforms() {
    s_origin = 0;
    group_sync();
}

int own_part() {
    return int(gl_LocalInvocationID.y) + s_origin;
}

int own_layer() {
    return int(gl_LocalInvocationID.z);
}

ivec2 owned(int k) {
    return ivec2(gl_LocalInvocationID.x, fft_position(own_part(), k));
}

// From -16 to 15.
ivec2 wrapped(ivec2 p) {
    return ((p + k_side / 2) & (k_side - 1)) - k_side / 2;
}

// In turns a cell.
vec2 frequency(int k) {
    return vec2(wrapped(owned(k)).yx) / float(k_side);
}

ivec2 mirrored(ivec2 p) {
    return -p & (k_side - 1);
}

int texel_index(int layer, ivec2 p) {
    return (layer * k_side + p.y) * k_pitch + p.x;
}

void put(ivec2 p, vec4 value) {
    s_texels[texel_index(own_layer(), p)] = pack(value);
}

vec4 get(int layer, ivec2 p) {
    return unpack(s_texels[texel_index(layer, p)]);
}

vec4 sum_of_layers(ivec2 p) {
    vec4 sum = get(0, p);
    for (int layer = 1; layer < LAYERS; ++layer) sum += get(layer, p);
    return sum;
}

void fft_put(int line, int position, vec4 element) {
    put(ivec2(line, position), element);
}

vec4 fft_get(int line, int position) {
    return get(own_layer(), ivec2(line + s_origin, position));
}

void to_spectrum(inout vec4 v[8]) {
    int line = int(gl_LocalInvocationID.x);
    fft_forward(v, line, own_part());
    for (int k = 0; k < 8; ++k) put(owned(k).yx, v[k] / float(k_side));
    group_sync();
    for (int k = 0; k < 8; ++k) v[k] = get(own_layer(), owned(k));
    group_sync();
    fft_forward(v, line, own_part());
}

void to_cells(inout vec4 v[8]) {
    fft_exchange_parts(v);
    to_spectrum(v);
    fft_exchange_parts(v);
}

// The sum of an element's two complex numbers.
vec2 sum_of_pair(vec4 z) {
    return z.xz + z.yw;
}

vec2 energies(vec4 z) {
    return z.xy * z.xy + z.zw * z.zw;
}

// A weight that falls to zero over the outer `taper` of a window that is `offset` cells from this one.
float fade(int k, vec2 offset, float taper) {
    vec2 weights = smoothstep(0.0, taper, 1.0 - abs((vec2(owned(k)) - offset) * (2.0 / float(k_side)) - 1.0));
    return weights.x * weights.y;
}
