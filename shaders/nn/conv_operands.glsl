// What a step of a convolution multiplies. An Operand is one slice of floats or, with HALF, two slices of halves. So a
// step has the same loads, shared memory and number of instructions in either precision, and a tile suits both.

#if HALF
#define Operand uvec4
const int k_step_slices = 2;

struct OperandTap {
    uvec4 value;
    bool present;
};

// For each of the eight input lanes, four outputs: lane i in the `xy` of member i, and lane 4 + i in its `zw`.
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
struct HalfSum {
    f16vec2 low, high;
};

void add_lane(inout HalfSum sum, uvec2 w, f16vec2 v) {
    sum.low = unpackFloat2x16(w.x) * v + sum.low;
    sum.high = unpackFloat2x16(w.y) * v + sum.high;
}

void multiply_add(inout HalfSum sum, Weights w, uvec4 v) {
    add_lane(sum, w.x.xy, unpackFloat2x16(v.x).xx);
    if (IN_LANES > 1) add_lane(sum, w.y.xy, unpackFloat2x16(v.x).yy);
    if (IN_LANES > 2) add_lane(sum, w.z.xy, unpackFloat2x16(v.y).xx);
    if (IN_LANES > 3) add_lane(sum, w.w.xy, unpackFloat2x16(v.y).yy);
    if (IN_LANES > 4) {
        add_lane(sum, w.x.zw, unpackFloat2x16(v.z).xx);
        add_lane(sum, w.y.zw, unpackFloat2x16(v.z).yy);
        add_lane(sum, w.z.zw, unpackFloat2x16(v.w).xx);
        add_lane(sum, w.w.zw, unpackFloat2x16(v.w).yy);
    }
}
#elif HALF
void add_slice(inout vec4 sum, uvec2 x, uvec2 y, uvec2 z, uvec2 w, uvec2 halves) {
    vec4 v = unpack_halves(halves);
    sum += unpack_halves(x) * v.x;
    if (IN_LANES > 1) sum += unpack_halves(y) * v.y;
    if (IN_LANES > 2) sum += unpack_halves(z) * v.z;
    if (IN_LANES > 3) sum += unpack_halves(w) * v.w;
}

void multiply_add(inout vec4 sum, Weights w, uvec4 v) {
    add_slice(sum, w.x.xy, w.y.xy, w.z.xy, w.w.xy, v.xy);
    if (IN_LANES > 4) add_slice(sum, w.x.zw, w.y.zw, w.z.zw, w.w.zw, v.zw);
}
#else
void multiply_add(inout vec4 sum, mat4 w, vec4 v) {
    for (int i = 0; i < IN_LANES; ++i) sum += w[i] * v[i];
}
#endif
