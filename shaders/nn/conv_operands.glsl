// What a step of a convolution multiplies. An Operand is one slice of floats or, with HALF, two slices of halves. So a
// step has the same loads, shared memory and number of instructions in either precision.

#if HALF
#define Operand uvec4
const int k_step_slices = 2;

struct OperandTap {
    uvec4 value;
    bool present;
};

// For each of four outputs, the weights of the eight input lanes. Word i of an Operand meets word i ^ 1: NVIDIA's
// even and odd registers are two banks, each with one port.
struct Weights {
    uvec4 x, y, z, w;
};

uvec4 or_zero(OperandTap tap) {
    return tap.value & (tap.present ? ~0u : 0u);
}

#define bits_as_operand floatBitsToUint
#define bits_as_floats uintBitsToFloat

// A second slice past the last repeats it, and has weights of zero.
int second_slice(int slice) {
    return min(slice + 1, IN_SLICES - 1);
}

uvec4 load_operand(int item, int slice, int pixel) {
    return uvec4(load_halves(item, slice, pixel),
                 IN_LANES > 4 ? load_halves(item, second_slice(slice), pixel) : uvec2(0u));
}
#else
#define Operand vec4
#define OperandTap Tap
#define Weights mat4 // Column i holds input lane i's weights.
#define bits_as_operand(v) (v)
#define bits_as_floats(v) (v)
#define load_operand load_input
const int k_step_slices = 1;
#endif

// multiply_add() adds a step to a running sum. An input with fewer channels than an Operand skips the empty lanes.
#if HALF_ARITHMETIC
// Each output has a pair: the sum over the even input lanes, and that over the odd. A pair of two outputs would need
// each input in both of its halves, and only one of NVIDIA's two pipes for halves can swizzle.
struct HalfSum {
    f16vec4 first, second; // of two outputs each
};

void multiply_add(inout HalfSum sum, Weights w, uvec4 v) {
    for (int i = 0; i < (IN_LANES + 1) / 2; ++i) {
        f16vec4 pair = unpackFloat2x16(v[i]).xyxy;
        sum.first = f16vec4(unpackFloat2x16(w.x[i ^ 1]), unpackFloat2x16(w.y[i ^ 1])) * pair + sum.first;
        sum.second = f16vec4(unpackFloat2x16(w.z[i ^ 1]), unpackFloat2x16(w.w[i ^ 1])) * pair + sum.second;
    }
}

vec4 as_floats(HalfSum sum) {
    vec4 first = vec4(sum.first), second = vec4(sum.second);
    return vec4(first.xz, second.xz) + vec4(first.yw, second.yw);
}
#elif HALF
void add_slice(inout vec4 sum, uvec2 x, uvec2 y, uvec2 z, uvec2 w, uvec2 halves) {
    mat4 by_lane = transpose(mat4(unpack_halves(x), unpack_halves(y), unpack_halves(z), unpack_halves(w)));
    vec4 v = unpack_halves(halves);
    for (int i = 0; i < (IN_LANES < 4 ? IN_LANES : 4); ++i) sum += by_lane[i] * v[i];
}

void multiply_add(inout vec4 sum, Weights w, uvec4 v) {
    add_slice(sum, w.x.yx, w.y.yx, w.z.yx, w.w.yx, v.xy);
    if (IN_LANES > 4) add_slice(sum, w.x.wz, w.y.wz, w.z.wz, w.w.wz, v.zw);
}
#else
void multiply_add(inout vec4 sum, mat4 w, vec4 v) {
    for (int i = 0; i < IN_LANES; ++i) sum += w[i] * v[i];
}
#endif
