// Unsigned 64-bit integers as a uvec2, with the low word in x. Results wrap.

uvec2 u64_add(uvec2 a, uvec2 b) {
    uint carry;
    uint low = uaddCarry(a.x, b.x, carry);
    return uvec2(low, a.y + b.y + carry);
}

uvec2 u64_subtract(uvec2 a, uvec2 b) {
    uint borrow;
    uint low = usubBorrow(a.x, b.x, borrow);
    return uvec2(low, a.y - b.y - borrow);
}

uvec2 u64_multiply(uint a, uint b) {
    uvec2 product;
    umulExtended(a, b, product.y, product.x);
    return product;
}

uvec2 u64_multiply(uvec2 a, uint b) {
    return u64_multiply(a.x, b) + uvec2(0u, a.y * b);
}

bool u64_less(uvec2 a, uvec2 b) {
    return a.y < b.y || (a.y == b.y && a.x < b.x);
}

uvec2 u64_clamp(uvec2 a, uvec2 low, uvec2 high) {
    return u64_less(a, low) ? low : u64_less(high, a) ? high : a;
}
