// Numbers of about 45 bits as the sum of two floats: x is the value rounded, and y what the rounding lost. They stand
// in for doubles, which many Intel GPUs emulate at a cost of minutes of compiling.
//
// `precise` keeps the compiler from simplifying the corrections away. Nothing here needs a fused fma, an exact quotient
// or an exact root, as GLSL promises none of them.

// The exact sum of two floats.
vec2 wide_sum(float a, float b) {
    precise float sum = a + b;
    precise float from_b = sum - a;
    precise float lost = (a - (sum - from_b)) + (b - from_b);
    return vec2(sum, lost);
}

// The same in fewer steps, when `small` is no larger than `large`.
vec2 wide_ordered_sum(float large, float small) {
    precise float sum = large + small;
    precise float lost = small - (sum - large);
    return vec2(sum, lost);
}

vec2 wide_add(vec2 a, vec2 b) {
    vec2 sum = wide_sum(a.x, b.x);
    precise float lost = sum.y + (a.y + b.y);
    return wide_ordered_sum(sum.x, lost);
}

vec2 wide_multiply(vec2 a, vec2 b) {
    // Halves of 12 bits, whose products do not round.
    vec2 whole = vec2(a.x, b.x);
    vec2 high = uintBitsToFloat(floatBitsToUint(whole) & 0xfffff000u);
    precise vec2 low = whole - high;
    precise float product = a.x * b.x;
    precise float lost = (high.x * high.y - product) + high.x * low.y + low.x * high.y + low.x * low.y;
    return wide_ordered_sum(product, lost + (a.x * b.y + a.y * b.x));
}

vec2 wide_divide(vec2 a, vec2 b) {
    precise float quotient = a.x / b.x;
    return wide_ordered_sum(quotient, wide_add(a, -wide_multiply(b, vec2(quotient, 0.0))).x / b.x);
}

// 0 for a negative number.
vec2 wide_sqrt(vec2 a) {
    if (a.x <= 0.0) return vec2(0.0);
    precise vec2 root = vec2(sqrt(a.x), 0.0);
    return wide_ordered_sum(root.x, wide_add(a, -wide_multiply(root, root)).x / (2.0 * root.x));
}

// Exact.
vec2 wide(uint value) {
    return wide_ordered_sum(float(value & 0xffff0000u), float(value & 0xffffu));
}

// Of a 64-bit integer with its low word in x.
vec2 wide(uvec2 value) {
    return wide_add(wide(value.y) * 4294967296.0, wide(value.x));
}
