// Depthwise convolution with a large window, from shared memory.
//
// One group owns a patch of PATCH_W x PATCH_H outputs in one slice, and loads the patch's halo and the weights
// together, each value once. One invocation then owns a column of ROWS outputs, and takes the window a column at a
// time.

#include "nn/conv_constants.glsl"

layout(local_size_x = LANES) in;

const int k_taps = KERNEL_W * KERNEL_H; // At most LANES.
const int k_halo_w = (PATCH_W - 1) * STRIDE_X + (KERNEL_W - 1) * DILATION_X + 1;
const int k_halo = k_halo_w * ((PATCH_H - 1) * STRIDE_Y + (KERNEL_H - 1) * DILATION_Y + 1);
const int k_jobs = (k_halo + LANES - 1) / LANES;

shared vec4 halo[k_jobs * LANES];
shared vec4 taps[k_taps];

void stage(int item, int slice, ivec2 corner) {
    uint lane = gl_LocalInvocationID.x;
    vec4 weight = constants[slice * k_taps + min(int(lane), k_taps - 1)];
    Tap fetched[k_jobs];
    for (int job = 0; job < k_jobs; ++job) {
        uint i = uint(job * LANES) + lane;
        ivec2 at = corner + ivec2(i % uint(k_halo_w), i / uint(k_halo_w));
        ivec2 held = clamp(at, ivec2(0), ivec2(IN_W, IN_H) - 1);
        fetched[job] = Tap(load_input(item, slice, held.y * IN_W + held.x), held == at);
    }
    for (int job = 0; job < k_jobs; ++job) halo[uint(job * LANES) + lane] = or_zero(fetched[job]);
    if (lane < uint(k_taps)) taps[lane] = weight;
    group_sync();
}

void main() {
    uvec2 patches = uvec2(divide_up(OUT_W, PATCH_W), divide_up(OUT_H, PATCH_H));
    uint group = group_index(), plane = group / (patches.x * patches.y);
    int item = BATCH == 1 ? 0 : int(plane / uint(OUT_SLICES)), slice = int(plane % uint(OUT_SLICES));
    ivec2 corner = ivec2(group % patches.x, group / patches.x % patches.y) * ivec2(PATCH_W, PATCH_H);
    vec4 bias = channel_bias(BIAS_AT, slice);
    stage(item, slice, corner * ivec2(STRIDE_X, STRIDE_Y) - ivec2(PAD_X, PAD_Y));

    ivec2 within = ivec2(gl_LocalInvocationID.x % uint(PATCH_W), gl_LocalInvocationID.x / uint(PATCH_W) * uint(ROWS));
    ivec2 at = corner + within;
    if (within.y >= PATCH_H || at.x >= OUT_W) return;
    vec4 sums[ROWS];
    for (int r = 0; r < ROWS; ++r) sums[r] = bias;
    for (int kx = 0; kx < WINDOW_COLUMNS; kx += WINDOW_COLUMNS_STEP) {
        int top = within.y * STRIDE_Y * k_halo_w + within.x * STRIDE_X + kx * DILATION_X;
        for (int ky = 0; ky < KERNEL_H; ++ky)
            for (int r = 0; r < ROWS; ++r)
                sums[r] += halo[top + (r * STRIDE_Y + ky * DILATION_Y) * k_halo_w] * taps[ky * KERNEL_W + kx];
    }
    for (int r = 0; r < ROWS; ++r)
        if (at.y + r < OUT_H) finish(sums[r], item, slice, (at.y + r) * OUT_W + at.x);
}
