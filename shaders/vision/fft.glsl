// Fourier transforms inside one work group: Stockham's self-sorting FFT, in passes of radix 8 held in registers.
//
// Define FFT_SIZE (a power of two from 8 to 4,096) and FFT_LINES (how many lines the group transforms at once). The
// group has FFT_LINES * FFT_SIZE / 8 invocations and uses 16 * FFT_SIZE * (FFT_LINES | 1) bytes of shared memory.
//
// One invocation owns part `part` (0 to FFT_SIZE / 8 - 1) of line `line`: eight elements, where element k is at
// position `fft_position(part, k)` both before and after a transform. An element is two complex numbers, which are
// transformed independently: the real parts in xy and the imaginary parts in zw. No transform is scaled, so a round
// trip multiplies by the number of points. All of the group must call these together. Lanes that differ in `line` do
// not collide in shared memory.
#include "group.glsl"
#include "trigonometry.glsl"

const int k_fft_parts = FFT_SIZE / 8;
const int k_fft_pitch = FFT_LINES | 1;
const float k_pi = 3.14159265358979;

#ifdef FFT_OWN_MEMORY
// The kernel has its own shared memory, and defines how an element goes through it.
void fft_put(int line, int position, vec4 element);
vec4 fft_get(int line, int position);
#else
// Free for other uses between transforms; end such a use with group_sync().
shared vec4 s_fft[FFT_SIZE * k_fft_pitch];

void fft_put(int line, int position, vec4 element) {
    s_fft[position * k_fft_pitch + line] = element;
}

vec4 fft_get(int line, int position) {
    return s_fft[position * k_fft_pitch + line];
}
#endif

int fft_position(int part, int k) {
    return part + k * k_fft_parts;
}

// Both numbers of `z` times the complex number `w`.
vec4 fft_multiply(vec4 z, vec2 w) {
    return vec4(z.xy * w.x - z.zw * w.y, z.xy * w.y + z.zw * w.x);
}

// Each number of `a` times the conjugate of its partner in `b`.
vec4 fft_multiply_conjugate(vec4 a, vec4 b) {
    return vec4(a.xy * b.xy + a.zw * b.zw, a.zw * b.xy - a.xy * b.zw);
}

// exp(-2 pi i * turns).
vec2 fft_phase(float turns) {
    float quarters = round(4.0 * turns);
    return cos_sin_near(2.0 * k_pi * (0.25 * quarters - turns), int(quarters));
}

vec2 fft_product(vec2 a, vec2 b) {
    return vec2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

// Multiplies element `first + k * stride` by the phase of k times `turns`, for k below `radix`.
void fft_twiddle(inout vec4 v[8], int first, int stride, int radix, float turns) {
    vec2 powers[8];
    powers[1] = fft_phase(turns);
    for (int k = 2; k < 8; ++k) powers[k] = fft_product(powers[k / 2], powers[k - k / 2]);
    // NVIDIA unrolls only loops with a constant end.
    for (int k = 1; k < 8; ++k) {
        int element = (first + k * stride) & 7;
        if (k < radix) v[element] = fft_multiply(v[element], powers[k]);
    }
}

vec4 fft_times_minus_i(vec4 z) {
    return vec4(z.zw, -z.xy);
}

void fft_radix2(inout vec4 a, inout vec4 b) {
    vec4 difference = a - b;
    a += b;
    b = difference;
}

void fft_radix4(inout vec4 a, inout vec4 b, inout vec4 c, inout vec4 d) {
    fft_radix2(a, c);
    fft_radix2(b, d);
    vec4 even = c, odd = fft_times_minus_i(d);
    c = a - b;
    a += b;
    b = even + odd;
    d = even - odd;
}

void fft_radix8(inout vec4 v[8]) {
    fft_radix4(v[0], v[2], v[4], v[6]);
    fft_radix4(v[1], v[3], v[5], v[7]);
    const float r = sqrt(0.5);
    vec4 even[4] = vec4[](v[0], v[2], v[4], v[6]);
    vec4 odd[4] =
        vec4[](v[1], fft_multiply(v[3], vec2(r, -r)), fft_times_minus_i(v[5]), fft_multiply(v[7], vec2(-r, -r)));
    for (int k = 0; k < 4; ++k) {
        v[k] = even[k] + odd[k];
        v[k + 4] = even[k] - odd[k];
    }
}

// Merges eight finished transforms of length `done`.
void fft_merge8(inout vec4 v[8], int part, int done) {
    if (done > 1) fft_twiddle(v, 0, 1, 8, float(part & (done - 1)) / float(8 * done));
    fft_radix8(v);
}

// The pass that completes the transform: its radix is whatever is left, and its results stay with their owners.
void fft_last_pass(inout vec4 v[8], int part) {
    const int radix = (FFT_SIZE & 0x49249249) != 0 ? 8 : (FFT_SIZE & 0x24924924) != 0 ? 4 : 2;
    const int butterflies = 8 / radix;
    for (int k = 0; k < butterflies; ++k)
        fft_twiddle(v, k, butterflies, radix, float(fft_position(part, k)) / float(FFT_SIZE));
    if (radix == 8) {
        fft_radix8(v);
    } else if (radix == 4) {
        for (int k = 0; k < 2; ++k) fft_radix4(v[k], v[k + 2], v[k + 4], v[k + 6]);
    } else {
        for (int k = 0; k < 4; ++k) fft_radix2(v[k], v[k + 4]);
    }
}

// A pass whose results change hands.
void fft_pass(inout vec4 v[8], int line, int part, int done) {
    fft_merge8(v, part, done);
    int first = (part & -done) * 8 + (part & (done - 1));
    for (int k = 0; k < 8; ++k) fft_put(line, first + k * done, v[k]);
    group_sync();
    for (int k = 0; k < 8; ++k) v[k] = fft_get(line, fft_position(part, k));
    group_sync();
}

void fft_forward(inout vec4 v[8], int line, int part) {
    // Not a loop, which NVIDIA would keep, with its divisions.
    if (FFT_SIZE > 8) fft_pass(v, line, part, 1);
    if (FFT_SIZE > 64) fft_pass(v, line, part, 8);
    if (FFT_SIZE > 512) fft_pass(v, line, part, 64);
    fft_last_pass(v, part);
}

// Exchanging real and imaginary parts before and after a forward transform makes it an inverse one.
void fft_exchange_parts(inout vec4 v[8]) {
    for (int k = 0; k < 8; ++k) v[k] = v[k].zwxy;
}

void fft_inverse(inout vec4 v[8], int line, int part) {
    fft_exchange_parts(v);
    fft_forward(v, line, part);
    fft_exchange_parts(v);
}
