// A layer norm inside the 1x1 convolution that follows it. Each group finds the mean and the deviation of its own
// pixels, which costs less than a level would. The norm's scale and shift are in the weights. Channels fill their
// slices.
//
// k_norm_parts invocations share a pixel, each taking every k_norm_parts-th slice. They sum differences from the mean
// of the first slice, so that a variance does not cancel when the mean is far from zero.

const int k_norm_parts = THREADS > k_pixels ? THREADS / k_pixels : 1;

shared vec2 norm_sums[k_norm_parts * k_pixels];
shared vec2 norm_statistics[k_pixels]; // the mean, and one over the deviation

// A slice of one of the group's pixels. The including shader gives it.
vec4 unstandardised(int slice, int pixel);

// Uniform control flow only.
void measure_pixels() {
    const int turns = (k_pixels + THREADS - 1) / THREADS;
    float pivots[turns];
    for (int turn = 0; turn < turns; ++turn) {
        uint job = uint(turn * THREADS + thread_index());
        int pixel = int(job % uint(k_pixels)), part = int(job / uint(k_pixels));
        pivots[turn] = dot(unstandardised(0, pixel), vec4(0.25));
        vec2 moments = vec2(0.0);
        for (int pass = 0; pass < NORM_PASSES; pass += NORM_PASSES_STEP) {
            for (int c = 0; c < NORM_CHUNK; ++c) {
                int slice = (pass * NORM_CHUNK + c) * k_norm_parts + part;
                vec4 v =
                    or_zero(Tap(unstandardised(min(slice, IN_SLICES - 1), pixel) - pivots[turn], slice < IN_SLICES));
                moments += vec2((v.x + v.y) + (v.z + v.w), dot(v, v));
            }
        }
        if (part < k_norm_parts) norm_sums[job] = moments;
    }
    group_sync();
    for (int turn = 0; turn < turns; ++turn) {
        int pixel = turn * THREADS + thread_index();
        if (pixel < k_pixels) {
            vec2 means = vec2(0.0);
            for (int part = 0; part < k_norm_parts; ++part) means += norm_sums[part * k_pixels + pixel];
            means /= float(4 * IN_SLICES);
            float variance = max(means.y - means.x * means.x, 0.0);
            norm_statistics[pixel] = vec2(pivots[turn] + means.x, inversesqrt(variance + intBitsToFloat(EPSILON_BITS)));
        }
    }
    group_sync();
}

Operand standardised(Operand v, int pixel) {
    vec2 by = norm_statistics[pixel];
#if HALF
    return uvec4(pack_halves((unpack_halves(v.xy) - by.x) * by.y), pack_halves((unpack_halves(v.zw) - by.x) * by.y));
#else
    return (v - by.x) * by.y;
#endif
}
